"""Sending and reading records of any size.

What does not fit in one message is stored in the parts topic first, and a header points to it. So every message
in a service's input stands alone: a sender that dies half-way leaves nothing to wait for.
"""

import time
from contextlib import suppress
from typing import Any

import msgspec
from kafka import KafkaConsumer, KafkaProducer, TopicPartition
from kafka.errors import KafkaTimeoutError, OffsetOutOfRangeError

from whisk_schemas import wire
from whisk_schemas.errors import FormatError
from whisk_schemas.published import DeadLetter
from whisk_schemas.transport import Pointer
from whisk_services.kafka.clients import new_consumer
from whisk_services.kafka.connection import Connection
from whisk_services.kafka.monitor import DEAD_LETTERS_SENT
from whisk_services.kafka.topics import DEAD_LETTERS, MAX_VALUE_BYTES, PARTS, Topics

RECORD_HEADER = "whisk"  # marks our own msgpack records, as against plain texts
POINTER_HEADER = "whisk-parts"
SINCE_HEADER = "whisk-since"
TICK_HEADER = "whisk-tick"  # on a summary: the clusterer's version that it shows
_PATIENCE_SECONDS = 60
_DEAD_VALUE_BYTES = 600_000  # still fits in base 64
_DEAD_DETAIL_CHARACTERS = 4000

Headers = list[tuple[str, bytes]]


def header(message: Any, name: str) -> bytes | None:
    return next((value for key, value in message.headers if key == name), None)


class Sender:
    """Writes to whisk's topics, always choosing the partition by stream. Nothing is safe until `flush` returns."""

    def __init__(self, producer: KafkaProducer, topics: Topics, patience: float = float("inf")) -> None:
        """`patience` is how many seconds `flush` waits with no progress, if less than the producer's own limit."""
        self._patience = patience
        self.producer = producer
        self._topics = topics
        self._deliveries: list[Any] = []

    def send(self, kind: str, stream: str, record: Any, *, theme: int = 0, since: float | None = None) -> None:
        """Send one of our own records. `since` is when the oldest text behind it was ingested."""
        value = wire.encode(record)
        headers = [(RECORD_HEADER, b"")]
        if len(value) > MAX_VALUE_BYTES:
            headers.append(self.store(stream, value[MAX_VALUE_BYTES:]))
            value = value[:MAX_VALUE_BYTES]
        if since is not None:
            headers.append((SINCE_HEADER, repr(since).encode()))
        self.send_bytes(kind, self._topics[kind].partition_of(stream, theme), stream.encode(), value, headers)

    def publish(self, kind: str, stream: str, value: bytes | None, headers: Headers | None = None) -> None:
        self.send_bytes(kind, self._topics[kind].partition_of(stream), stream.encode(), value, headers)

    def send_bytes(self, kind: str, partition: int, key: bytes, value: bytes | None, headers: Headers | None) -> Any:
        delivery = self.producer.send(self._topics[kind].name, value, key, headers, partition)
        self._deliveries.append(delivery)
        return delivery

    def store(self, stream: str, value: bytes) -> tuple[str, bytes]:
        """Write `value` in parts, and return the header that points to them."""
        partition = self._topics[PARTS].partition_of(stream)
        deliveries = [
            self.send_bytes(PARTS, partition, stream.encode(), value[start : start + MAX_VALUE_BYTES], None)
            for start in range(0, len(value), MAX_VALUE_BYTES)
        ]
        self.flush()
        return POINTER_HEADER, wire.encode(Pointer(partition, [each.get().offset for each in deliveries]))

    def dead_letter(
        self, stage: str, stream: str, reason: str, detail: str, message: Any, *, whole: bool = True
    ) -> None:
        """Set aside a message, or with `whole=False` report a row of it."""
        value = (message.value or b"") if whole else b""
        letter = DeadLetter(
            stage=stage,
            stream=stream,
            reason=reason,
            detail=detail[:_DEAD_DETAIL_CHARACTERS],
            topic=message.topic,
            partition=message.partition,
            offset=message.offset,
            value=value[:_DEAD_VALUE_BYTES],
            truncated=len(value) > _DEAD_VALUE_BYTES,
        )
        self.publish(DEAD_LETTERS, stream, msgspec.json.encode(letter))
        DEAD_LETTERS_SENT.inc()

    def flush(self) -> None:
        deliveries, self._deliveries = self._deliveries, []
        for delivery in deliveries:
            deadline = time.monotonic() + self._patience
            while not delivery.is_done:
                if time.monotonic() > deadline:
                    raise KafkaTimeoutError(f"nothing was delivered for {self._patience} s")
                with suppress(KafkaTimeoutError):
                    self.producer.flush(0.5)
            delivery.get()  # `flush` alone does not raise when a record was refused


def since_of(message: Any) -> float:
    """When the oldest text behind a message was ingested."""
    try:
        return float(header(message, SINCE_HEADER) or "")
    except ValueError:
        return message.timestamp / 1000


class Reader:
    """Turns messages back into records, fetching the parts of large ones."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._parts: KafkaConsumer | None = None

    def read(self, message: Any, kind: Any) -> Any:
        return wire.decode((message.value or b"") + self.parts(message), kind)

    def parts(self, message: Any) -> bytes:
        """What the message points to, if anything."""
        pointer = header(message, POINTER_HEADER)
        if pointer is None:
            return b""
        try:
            return self._fetch(wire.decode(pointer, Pointer))
        except OffsetOutOfRangeError:
            raise FormatError("the parts of this large record have expired") from None

    def _fetch(self, pointer: Pointer) -> bytes:
        if self._parts is None:
            # The pointer was committed, and its parts with it; another writer's open transaction must not hide them.
            self._parts = new_consumer(
                self._connection, isolation_level="read_uncommitted", auto_offset_reset="none", fetch_max_wait_ms=20
            )
        partition = TopicPartition(self._connection.named(PARTS), pointer.partition)
        self._parts.assign([partition])
        self._parts.seek(partition, pointer.offsets[0])
        found: dict[int, bytes] = {}
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while pointer.offsets[-1] not in found:
            if time.monotonic() > deadline:
                raise KafkaTimeoutError(f"no answer from {partition.topic}")
            for message in self._parts.poll(1000).get(partition, ()):
                if message.offset in pointer.offsets:
                    found[message.offset] = message.value
                    deadline = time.monotonic() + _PATIENCE_SECONDS
        return b"".join(found.values())

    def close(self) -> None:
        if self._parts is not None:
            self._parts.close()
