"""Runs a stage that has state, exactly once.

Each input partition has a shard of the state, a partition of the state topic and a transactional producer of its own.
A shard works in memory and shows nothing until `_Owner._commit`. After any doubt it is thrown away and restored.
"""

import logging
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from typing import Any, Protocol

from kafka import ConsumerRebalanceListener, KafkaConsumer, OffsetAndMetadata, TopicPartition
from kafka.coordinator.assignors.cooperative_sticky import CooperativeStickyAssignor
from kafka.errors import KafkaError

from whisk_schemas import wire
from whisk_schemas.errors import FormatError, WhiskError
from whisk_schemas.transport import Position
from whisk_services.kafka.clients import (
    STALL_SECONDS,
    close_producer,
    new_consumer,
    new_producer,
    poll_group,
    refuse_if_forbidden,
    unless_stalled,
)
from whisk_services.kafka.monitor import RESTORES
from whisk_services.kafka.records import Reader, Sender
from whisk_services.kafka.service import Service
from whisk_services.kafka.state_log import Key, StateLog
from whisk_services.kafka.topics import STATE_OF
from whisk_services.metrics import STATE_BYTES

log = logging.getLogger(__name__)

COMMIT_SECONDS = 2  # the longest that input with nothing to show waits for its commit
TURN_SECONDS = 1  # one poll may hold thousands of ticks, and a worker that polls too seldom loses its partitions
_POLL_MS = 50
_POSITION: Key = ("", "kafka/position")


class SpoiltShardError(Exception):
    """A shard's memory can no longer be trusted, though the worker can go on."""


class Shard(Protocol):
    def take(self, record: Any, message: Any) -> None:
        """Apply one input in memory."""

    def has_news(self) -> bool:
        """Do what the clock calls for, and say whether there is something to show now."""

    def write(self, sender: Sender) -> Mapping[Key, bytes | None]:
        """Send the outputs since the last call, and return the pieces of state that changed."""

    def close(self) -> None:
        """The partition is no longer this worker's."""


Restore = Callable[[dict[Key, bytes]], Shard]


class _Owner:
    """This worker's hold on one partition."""

    def __init__(self, service: Service, kind: str, partition: TopicPartition) -> None:
        self._service = service
        self._topic = service.topics[kind]
        self._partition = partition
        self._producer = new_producer(
            service.connection, transactional_id=f"{service.group}.{partition.partition}", max_block_ms=15_000
        )
        self._sender = Sender(self._producer, service.topics, STALL_SECONDS)
        self._unreadable: list[tuple[Any, str]] = []
        self._committed = 0
        self._commit_by = 0.0
        self._shard: Shard | None = None
        self.state = StateLog(STATE_OF[kind], partition.partition)

    def restore(self, consumer: KafkaConsumer, restore: Restore) -> None:
        self._producer.init_transactions()  # fences the last owner, and aborts its open transaction
        pieces = self.state.restore(self._service.connection, self._service.monitor.beat)
        first = consumer.beginning_offsets([self._partition])[self._partition]
        self._committed = first
        if stored := pieces.pop(_POSITION, None):
            self._committed = self._resume_at(wire.decode(stored, Position), first)
        elif consumer.committed(self._partition, timeout_ms=30_000):
            log.error("%s has lost its state; rebuilding it from what %s still holds", self, self._topic.name)
        self._shard = restore(pieces)
        consumer.seek(self._partition, self._committed)
        RESTORES.labels(self._service.stage).inc()

    def _resume_at(self, position: Position, first: int) -> int:
        if position.partitions != self._topic.partitions:
            raise WhiskError(
                f"{self._topic.name} had {position.partitions} partitions and now has {self._topic.partitions}, "
                "which would part streams from their state; start afresh under another --prefix"
            )
        if position.topic != self._topic.id:
            return first
        if position.offset < first:
            log.error("%s: %d records expired before they were read", self, first - position.offset)
        return max(position.offset, first)

    def take(self, consumer: KafkaConsumer, messages: Iterable[Any], reader: Reader, record_type: Any) -> None:
        assert self._shard
        turn_ends = time.monotonic() + TURN_SECONDS
        for message in messages:
            if time.monotonic() > turn_ends:
                consumer.seek(self._partition, message.offset)
                return
            try:
                record = reader.read(message, record_type)
            except FormatError as error:
                log.warning("%s: setting aside the record at offset %d: %s", self, message.offset, error)
                self._unreadable.append((message, str(error)))
            else:
                self._shard.take(record, message)
            self._service.monitor.beat()

    def commit_if_due(self, consumer: KafkaConsumer, *, leaving: bool = False) -> None:
        assert self._shard
        news = self._shard.has_news()
        if news or leaving or time.monotonic() >= self._commit_by:
            self._commit_by = time.monotonic() + COMMIT_SECONDS
            offset = consumer.position(self._partition, timeout_ms=10_000)
            if offset is not None and (news or offset != self._committed):
                self._commit(self._shard, offset, consumer)

    def _commit(self, shard: Shard, offset: int, consumer: KafkaConsumer) -> None:
        """Outputs, state and input position, all or nothing."""
        self._producer.begin_transaction()
        while self._unreadable:
            message, detail = self._unreadable.pop(0)
            self._sender.dead_letter(self._service.stage, "", "unreadable record", detail, message)
        position = wire.encode(Position(self._topic.id, self._topic.partitions, offset))
        self.state.write(self._sender, {**shard.write(self._sender), _POSITION: position})
        self._sender.flush()
        # The stored position is the one that counts. The group's copy shows lag, and fences a worker that has left.
        offsets = {self._partition: OffsetAndMetadata(offset, "", -1)}
        unless_stalled(self._producer.send_offsets_to_transaction, offsets, consumer.group_metadata())
        unless_stalled(self._producer.commit_transaction)
        self._committed = offset

    def close(self) -> None:
        if self._shard:
            self._shard.close()
        close_producer(self._producer)

    def __str__(self) -> str:
        return f"{self._service.stage} partition {self._partition.partition}"


class _Revocations(ConsumerRebalanceListener):
    """Runs on the client's own thread, so it only takes a note."""

    def __init__(self) -> None:
        self.partitions: list[TopicPartition] = []

    def on_partitions_revoked(self, revoked: Iterable[TopicPartition]) -> None:
        self.partitions += revoked

    def on_partitions_assigned(self, assigned: Iterable[TopicPartition]) -> None:
        pass


def run_shards(service: Service, kind: str, record_type: Any, restore: Restore) -> None:
    """Feed the records of the topic `kind` to shards until the service is told to stop."""
    name = service.topics[kind].name
    service.monitor.watch_broker([name])
    owners: dict[TopicPartition, _Owner] = {}
    revoked = _Revocations()
    consumer = new_consumer(
        service.connection,
        group_id=service.group,
        partition_assignment_strategy=(CooperativeStickyAssignor,),
        fetch_max_wait_ms=100,
        max_partition_fetch_bytes=4 << 20,
        max_poll_records=10_000,
    )

    def release(partition: TopicPartition) -> None:
        if owner := owners.pop(partition, None):
            owner.close()

    with closing(consumer), closing(Reader(service.connection)) as reader:
        consumer.subscribe([name], listener=revoked)
        leaving = False
        while not leaving:
            polled = poll_group(consumer, _POLL_MS)
            leaving = service.stopping.is_set()
            while revoked.partitions:
                release(revoked.partitions.pop())
            for partition in sorted(consumer.assignment()):
                try:
                    if owner := owners.get(partition):
                        owner.take(consumer, polled.get(partition, ()), reader, record_type)
                        owner.commit_if_due(consumer, leaving=leaving)
                    elif not leaving:  # What was polled for it came from the wrong place, and is read again.
                        owners[partition] = owner = _Owner(service, kind, partition)
                        owner.restore(consumer, restore)
                except Exception as error:
                    if not isinstance(error, KafkaError | SpoiltShardError) and partition in consumer.assignment():
                        raise
                    refuse_if_forbidden(error)
                    log.warning("%s: going back to its last commit, after %r", owner or service.stage, error)
                    release(partition)
            STATE_BYTES.labels(service.stage).set(sum(owner.state.size for owner in owners.values()))
            if owners or consumer.group_metadata().generation_id > 0:
                service.monitor.beat()
        for partition in list(owners):
            release(partition)
