"""The Python subscriber: summaries, events and assignments as they are published."""

import logging
from collections.abc import Iterator
from contextlib import closing
from typing import Any, TypeVar

import msgspec
from kafka.errors import KafkaError

from whisk_schemas.errors import FormatError, WhiskError
from whisk_schemas.published import Placements
from whisk_schemas.summary import Event, Summary
from whisk_services.kafka.clients import new_consumer
from whisk_services.kafka.connection import Connection
from whisk_services.kafka.monitor import Monitor
from whisk_services.kafka.records import Reader
from whisk_services.kafka.topics import ASSIGNMENTS, EVENTS, SUMMARIES, wait_for_topic

__all__ = ["Connection", "assignments", "events", "summaries"]

log = logging.getLogger(__name__)
T = TypeVar("T")


def summaries(kafka: str | Connection, stream: str | None = None, *, follow: bool = True) -> Iterator[Summary]:
    """Each stream's latest summary, then, with `follow`, every update."""
    for batch in summary_batches(kafka, stream, follow=follow):
        yield from batch


def events(kafka: str | Connection, stream: str | None = None, *, follow: bool = True) -> Iterator[Event]:
    """The events that the topic still holds, then, with `follow`, each new one."""
    return _records(kafka, EVENTS, Event, stream, follow)


def assignments(kafka: str | Connection, stream: str | None = None, *, follow: bool = True) -> Iterator[Placements]:
    """The assignments that the topic still holds, then, with `follow`, each new batch of them."""
    return _records(kafka, ASSIGNMENTS, Placements, stream, follow)


def summary_batches(kafka: str | Connection, stream: str | None, *, follow: bool) -> Iterator[list[Summary]]:
    connection = _connection(kafka)
    latest: dict[bytes, Any] = {}
    with closing(Reader(connection)) as reader:
        for messages, caught_up in _messages(connection, SUMMARIES, stream, follow):
            if not caught_up:
                latest.update((message.key or b"", message) for message in messages)
                continue
            due, latest = [latest[key] for key in sorted(latest)] + messages, {}
            if found := [summary for message in due if (summary := read_summary(message, reader))]:
                yield found


def read_summary(message: Any, reader: Reader) -> Summary | None:
    """The whole summary, even where the message holds a shortened one."""
    if message.value is None:
        return None
    try:
        return decode_public(message, reader.parts(message) or message.value, Summary)
    except FormatError:  # Its parts have expired.
        return decode_public(message, message.value, Summary)


def decode_public(message: Any, value: bytes | None, kind: type[T]) -> T | None:
    try:
        return msgspec.json.decode(value or b"", type=kind)
    except (ValueError, RecursionError) as error:
        log.warning(
            "passing over %s, partition %d, offset %d: %s", message.topic, message.partition, message.offset, error
        )
        return None


def _connection(kafka: str | Connection) -> Connection:
    return Connection(kafka) if isinstance(kafka, str) else kafka


def _records(kafka: str | Connection, topic: str, kind: type[T], stream: str | None, follow: bool) -> Iterator[T]:
    for messages, _ in _messages(_connection(kafka), topic, stream, follow):
        yield from filter(None, (decode_public(message, message.value, kind) for message in messages))


def _messages(connection: Connection, kind: str, stream: str | None, follow: bool) -> Iterator[tuple[list[Any], bool]]:
    """Messages from the start of a topic, each lot with whether the backlog had been read before it."""
    topic = wait_for_topic(connection, connection.named(kind), patient=follow)
    partitions = topic.all_partitions()
    if stream is not None:
        partitions = [partitions[topic.partition_of(stream)]]
    key = None if stream is None else stream.encode()
    monitor = Monitor(connection, "subscriber")
    try:
        with closing(new_consumer(connection, max_partition_fetch_bytes=4 << 20)) as consumer, closing(monitor):
            monitor.watch_broker()
            consumer.assign(partitions)
            ends = {partition: end for partition, end in consumer.end_offsets(partitions).items() if end}
            while ends or follow:
                polled = consumer.poll(50 if ends else 500)
                yield [each for messages in polled.values() for each in messages if key in (None, each.key)], not ends
                if ends:
                    ends = {each: end for each, end in ends.items() if (consumer.position(each, 1000) or 0) < end}
                    if not ends:
                        yield [], True
    except KafkaError as error:
        raise WhiskError(f"cannot read {topic.name} at {connection.kafka}: {error}") from None
