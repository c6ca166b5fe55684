"""Fills a publisher's store with every stream's texts, summaries and events, so that any publisher can answer."""

import logging
import os
import sys
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from kafka import KafkaConsumer, TopicPartition

from whisk_schemas import wire
from whisk_schemas.errors import FormatError
from whisk_schemas.summary import Event
from whisk_schemas.transport import Change, Mirrored
from whisk_services.kafka.clients import new_consumer
from whisk_services.kafka.records import TICK_HEADER, Reader, header
from whisk_services.kafka.service import Service
from whisk_services.kafka.subscriber import decode_public, read_summary
from whisk_services.kafka.topics import CHANGES, EVENTS, SUMMARIES
from whisk_services.store import Store, Transaction

log = logging.getLogger(__name__)


class Mirror:
    """Positions are kept in the store, in the same transaction as what was read."""

    def __init__(self, service: Service, store: Store) -> None:
        self._service = service
        self._store = store
        self._reader = Reader(service.connection)
        self._kinds = {service.topics[kind].name: kind for kind in (CHANGES, SUMMARIES, EVENTS)}
        # Summaries wait for the texts that they quote. The oldest is kept too, or a store that lags would show none.
        self._held: dict[str, list[Any]] = defaultdict(list)

    def run(self) -> None:
        if sys.platform == "linux":  # where this affects one thread: on a busy machine, counts and quotes come first
            os.nice(10)
        consumer = new_consumer(self._service.connection, fetch_max_wait_ms=100, max_partition_fetch_bytes=2 << 20)
        with closing(consumer), closing(self._reader):
            self._resume(consumer)
            while not self._service.stopping.is_set():
                polled = consumer.poll(200, 10_000)
                if polled or self._held:
                    with self._store.write() as transaction:
                        for partition, messages in polled.items():
                            self._take(transaction, partition, messages)
                        self._show_summaries(transaction, consumer)

    def _mark_name(self, partition: TopicPartition) -> str:
        return f"kafka/{self._service.topics[self._kinds[partition.topic]].id}/{partition.partition}"

    def _resume(self, consumer: KafkaConsumer) -> None:
        partitions = [each for kind in self._kinds.values() for each in self._service.topics[kind].all_partitions()]
        consumer.assign(partitions)
        incomplete = False
        for partition, first in consumer.beginning_offsets(partitions).items():
            with self._store.read() as reader:
                offset = int(reader.mark(self._mark_name(partition)) or 0)
            incomplete |= offset < first and self._kinds[partition.topic] == CHANGES
            consumer.seek(partition, max(offset, first))
        if incomplete:
            log.warning("publisher: some texts expired from Kafka before this store read them, and cannot be shown")

    def _take(self, transaction: Transaction, partition: TopicPartition, messages: Sequence[Any]) -> None:
        kind = self._kinds[partition.topic]
        for message in messages:
            if kind == SUMMARIES:
                self._hold(message)
            elif kind == CHANGES:
                try:
                    _apply(transaction, self._reader.read(message, Change))
                except FormatError as error:
                    log.warning("publisher: passing over offset %d of %s: %s", message.offset, partition, error)
            elif (event := decode_public(message, message.value, Event)) and (
                event.version > _progress(transaction, event.stream).dropped
            ):
                transaction.add_events([event])
        if kind != SUMMARIES:  # That topic is compacted, and is read whole at each start.
            transaction.set_mark(self._mark_name(partition), b"%d" % (messages[-1].offset + 1))

    def _hold(self, message: Any) -> None:
        stream = (message.key or b"").decode(errors="replace")
        if message.value is None:
            self._held.pop(stream, None)
        elif (header(message, TICK_HEADER) or b"").isdigit():
            self._held[stream][1:] = [message]

    def _show_summaries(self, transaction: Transaction, consumer: KafkaConsumer) -> None:
        for stream, messages in list(self._held.items()):
            progress = _progress(transaction, stream)
            ready = [message for message in messages if _tick(message) <= progress.ticked]
            if not ready and not progress.ticked and self._has_read_all(stream, consumer):
                ready = messages  # Its texts expired before this store was made.
            self._held[stream] = messages[len(ready) :]
            if not self._held[stream]:
                del self._held[stream]
            if ready and _tick(ready[-1]) > progress.dropped and (summary := read_summary(ready[-1], self._reader)):
                transaction.put_summary(summary)
                if progress.erased is not None and _tick(ready[-1]) > progress.erased:
                    transaction.erase_traces(stream)
                    progress.erased = None
                    _save(transaction, stream, progress)

    def _has_read_all(self, stream: str, consumer: KafkaConsumer) -> bool:
        topic = self._service.topics[CHANGES]
        partition = TopicPartition(topic.name, topic.partition_of(stream))
        end = consumer.highwater(partition)
        return end is not None and (consumer.position(partition, 1000) or 0) >= end


def _tick(summary: Any) -> int:
    return int(header(summary, TICK_HEADER) or 0)


def _progress(transaction: Transaction, stream: str) -> Mirrored:
    stored = transaction.mark(f"kafka/stream/{stream}")
    return wire.decode(stored, Mirrored) if stored else Mirrored()


def _save(transaction: Transaction, stream: str, progress: Mirrored) -> None:
    transaction.set_mark(f"kafka/stream/{stream}", wire.encode(progress))


def _apply(transaction: Transaction, change: Change) -> None:
    stream, tick = change.stream, change.tick
    if tick and tick.dropped:
        transaction.drop_stream(stream)
    else:
        if change.assignments:
            transaction.assign(change.assignments)
        transaction.rename_texts(stream, change.renamed)
        if change.texts:
            transaction.add_texts(stream, change.seqs, change.ids, change.texts)
        transaction.remove_texts(stream, change.removed)
        if tick:
            transaction.put_rejected_quotes(tick)
    if tick or change.erased:
        progress = _progress(transaction, stream)
        progress.ticked = tick.version if tick else progress.ticked
        if tick and tick.dropped:
            progress.dropped = progress.ticked
        elif change.erased:
            progress.erased = progress.ticked
        _save(transaction, stream, progress)
