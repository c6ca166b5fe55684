"""A partition's state in a compacted topic: named pieces of any size, and how far the input has been read."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import closing

from kafka import TopicPartition
from kafka.errors import KafkaTimeoutError

from whisk_schemas import wire
from whisk_services.kafka.clients import new_consumer
from whisk_services.kafka.connection import Connection
from whisk_services.kafka.records import Sender
from whisk_services.kafka.topics import MAX_VALUE_BYTES

Key = tuple[str, str]  # stream, name
_STORED_KEY = tuple[str, str, int]  # and the number of the part
_PATIENCE_SECONDS = 60


class StateLog:
    def __init__(self, kind: str, partition: int) -> None:
        self._kind = kind
        self._partition = partition
        self._sizes: dict[Key, int] = {}
        self.size = 0

    def restore(self, connection: Connection, on_progress: Callable[[], None]) -> dict[Key, bytes]:
        """Read every piece. The last writer must have been fenced."""
        partition = TopicPartition(connection.named(self._kind), self._partition)
        # A read_committed consumer would report the start of a transaction still being closed as the end.
        with closing(new_consumer(connection, isolation_level="read_uncommitted")) as consumer:
            end = consumer.end_offsets([partition])[partition]
        stored: dict[bytes, bytes | None] = {}
        if end:
            with closing(
                new_consumer(connection, max_partition_fetch_bytes=16 << 20, fetch_max_wait_ms=20)
            ) as consumer:
                consumer.assign([partition])
                reached, deadline = 0, time.monotonic() + _PATIENCE_SECONDS
                while reached < end:
                    stored.update((each.key, each.value) for each in consumer.poll(20, 100_000).get(partition, ()))
                    if (position := consumer.position(partition, 1000) or 0) > reached:
                        reached, deadline = position, time.monotonic() + _PATIENCE_SECONDS
                        on_progress()
                    elif time.monotonic() > deadline:
                        raise KafkaTimeoutError(f"reading {partition.topic} stopped at offset {reached} of {end}")
        parts: dict[Key, dict[int, bytes]] = defaultdict(dict)
        for key, value in stored.items():
            if value is not None:
                stream, name, number = wire.decode(key, _STORED_KEY)
                parts[stream, name][number] = value
        pieces = {key: b"".join(each[number] for number in sorted(each)) for key, each in parts.items()}
        self._sizes = {key: len(value) for key, value in pieces.items()}
        self.size = sum(self._sizes.values())
        return pieces

    def write(self, sender: Sender, pieces: Mapping[Key, bytes | None]) -> None:
        """Send changed pieces, inside the sender's open transaction. None deletes."""
        for key, value in pieces.items():
            before = self._sizes.pop(key, None)
            self.size -= before or 0
            parts: list[bytes | None] = []
            if value is not None:
                parts += (value[start : start + MAX_VALUE_BYTES] for start in _starts(len(value)))
                self._sizes[key] = len(value)
                self.size += len(value)
            if before is not None:
                parts += [None] * (len(_starts(before)) - len(parts))
            for number, part in enumerate(parts):
                sender.send_bytes(self._kind, self._partition, wire.encode((*key, number)), part, None)


def _starts(size: int) -> range:
    return range(0, max(size, 1), MAX_VALUE_BYTES)
