"""Whisk's topics: their settings, creating and checking them, and which partition a stream lives in."""

import logging
import time
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from kafka import KafkaAdminClient, TopicPartition
from kafka.admin import ConfigResource, ConfigResourceType
from kafka.errors import KafkaError, TopicAlreadyExistsError, UnknownTopicOrPartitionError, for_code
from kafka.partitioner.default import murmur2

from whisk_schemas.errors import WhiskError
from whisk_services.kafka.clients import connect
from whisk_services.kafka.connection import Connection

log = logging.getLogger(__name__)

TEXTS = "texts"
BATCHES = "batches"
CLUSTERER_STATE = "clusterer-state"
JOBS = "jobs"
PATHS = "paths"
RESULTS = "results"
CHANGES = "changes"
PUBLISHER_STATE = "publisher-state"
PARTS = "parts"
SUMMARIES = "summaries"
ASSIGNMENTS = "assignments"
EVENTS = "events"
DEAD_LETTERS = "dead-letters"
FOLLOWED = "followed"

DEFAULT_PARTITIONS = 8
MAX_VALUE_BYTES = 950_000  # with its key and headers, under the 1 MiB that brokers and clients allow by default
_NEEDED_MESSAGE_BYTES = 1_000_000
_DAY_MS = 86_400_000

_LOG = {"cleanup.policy": "delete", "retention.ms": 7 * _DAY_MS, "segment.ms": _DAY_MS}
# Small segments are compacted soon, which keeps restoring quick; the lag bounds how long deleted words stay.
_TABLE = {"cleanup.policy": "compact", "segment.bytes": 32 << 20, "max.compaction.lag.ms": _DAY_MS}
# Newer jobs and results replace older ones, so a backlog of them need not be kept whole.
_QUEUE = _LOG | {"segment.bytes": 64 << 20, "retention.bytes": 1 << 30}
SETTINGS: dict[str, Mapping[str, object]] = {
    TEXTS: _LOG,
    BATCHES: _LOG,
    CLUSTERER_STATE: _TABLE,
    JOBS: _QUEUE,
    PATHS: _QUEUE,
    RESULTS: _QUEUE | {"retention.bytes": 4 << 30},
    CHANGES: _LOG,
    PUBLISHER_STATE: _TABLE,
    PARTS: _LOG,
    SUMMARIES: _TABLE,
    ASSIGNMENTS: _LOG,
    EVENTS: _LOG,
    DEAD_LETTERS: _LOG | {"retention.ms": 30 * _DAY_MS},
    FOLLOWED: _TABLE,
}
_OF_SERVICES = tuple(kind for kind in SETTINGS if kind != FOLLOWED)
STATE_OF = {BATCHES: CLUSTERER_STATE, RESULTS: PUBLISHER_STATE}


@dataclass(frozen=True)
class Topic:
    name: str
    partitions: int
    id: str  # differs from that of an earlier topic of the same name, whose offsets mean nothing here

    def partition_of(self, stream: str, theme: int = 0) -> int:
        """Where Java's partitioner puts the key `stream`. A stream's themes take the partitions in turn."""
        return ((murmur2(stream.encode()) & 0x7FFFFFFF) + theme) % self.partitions

    def all_partitions(self) -> list[TopicPartition]:
        return [TopicPartition(self.name, number) for number in range(self.partitions)]


Topics = Mapping[str, Topic]  # by the short names above


def describe(admin: KafkaAdminClient, names: Iterable[str]) -> dict[str, Topic]:
    """Those of the named topics that exist."""
    found = {}
    for each in admin.describe_topics(list(names)):
        error = for_code(each["error_code"])
        if each["partitions"]:
            found[each["name"]] = Topic(each["name"], len(each["partitions"]), str(each.get("topic_id")))
        elif error is not UnknownTopicOrPartitionError and not error.retriable:
            raise WhiskError(f"cannot use the topic {each['name']}: {error.__name__}")
    return found


def wait_for_topic(connection: Connection, name: str, *, patient: bool = True) -> Topic:
    """A topic that somebody else creates."""
    with closing(connect(connection)) as admin:
        if not (found := describe(admin, [name])):
            if not patient:
                raise WhiskError(
                    f"there is no topic {name}; start the services with `whisk run all`, or check --prefix"
                )
            log.warning("the topic %s does not exist yet; waiting for it", name)
        while not found:
            time.sleep(0.5)
            found = describe(admin, [name])
        return found[name]


def ensure_topics(
    connection: Connection, partitions: int | None, replication: int | None, kinds: Iterable[str] = _OF_SERVICES
) -> Topics:
    """Create the topics that are missing, and refuse ones whose settings would lose data."""
    names = {kind: connection.named(kind) for kind in kinds}
    while True:
        with closing(connect(connection)) as admin:
            try:
                found = describe(admin, names.values())
                topics = {kind: found[name] for kind, name in names.items() if name in found}
                if missing := {kind: name for kind, name in names.items() if kind not in topics}:
                    _create(admin, missing, topics, partitions, replication)
                else:
                    _check(admin, topics, partitions)
                    return topics
            except KafkaError as error:
                if not error.retriable:
                    raise WhiskError(f"cannot set up the topics {connection.named('*')}: {error}") from None
        time.sleep(0.1)


def _create(
    admin: KafkaAdminClient, missing: dict[str, str], existing: Topics, partitions: int | None, replication: int | None
) -> None:
    replicas = replication or min(3, len(admin.describe_cluster()["brokers"]))
    twins = STATE_OF | {state: source for source, state in STATE_OF.items()}
    wanted = {}
    for kind, name in missing.items():
        twin = existing.get(twins.get(kind, ""))
        settings = {**SETTINGS[kind], "min.insync.replicas": max(1, replicas - 1)}
        wanted[name] = {
            "num_partitions": twin.partitions if twin else partitions or DEFAULT_PARTITIONS,
            "replication_factor": replicas,
            "configs": {key: str(value) for key, value in settings.items()},
        }
    for each in admin.create_topics(wanted, raise_errors=False)["topics"]:
        error = for_code(each["error_code"])
        if each["error_code"] and error is not TopicAlreadyExistsError and not error.retriable:
            raise WhiskError(f"cannot create the topic {each['name']}: {each['error_message'] or error.__name__}")


def _check(admin: KafkaAdminClient, topics: Topics, partitions: int | None) -> None:
    resources = [ConfigResource(ConfigResourceType.TOPIC, topic.name) for topic in topics.values()]
    settings = admin.describe_configs(resources, config_filter="all")["topic"]
    faults = []
    for kind, topic in topics.items():
        if not settings.get(topic.name):
            log.warning("cannot read the settings of the topic %s, so they go unchecked", topic.name)
            continue
        faults += [f"{topic.name} {fault}" for fault in _faults(kind, settings[topic.name])]
        state = topics.get(STATE_OF.get(kind, ""))
        if state and state.partitions != topic.partitions:
            faults.append(
                f"{state.name} has {state.partitions} partitions and needs {topic.partitions}, as {topic.name}"
            )
        if partitions not in (None, topic.partitions):
            log.warning("%s already has %d partitions, and keeps them", topic.name, topic.partitions)
    if faults:
        raise WhiskError("wrong topic settings: " + "; ".join(faults))


def _faults(kind: str, settings: Mapping[str, Mapping[str, Any]]) -> Iterable[str]:
    value = {name: setting["value"] for name, setting in settings.items()}
    policy = SETTINGS[kind]["cleanup.policy"]
    if value["cleanup.policy"] != policy:
        yield f"has cleanup.policy={value['cleanup.policy']} and needs {policy}"
    if int(value.get("max.message.bytes", _NEEDED_MESSAGE_BYTES)) < _NEEDED_MESSAGE_BYTES:
        yield f"has max.message.bytes={value['max.message.bytes']} and needs {_NEEDED_MESSAGE_BYTES} or more"
    if kind != TEXTS and value.get("compression.type") in ("snappy", "lz4", "zstd"):
        yield f"has compression.type={value['compression.type']} and needs producer, uncompressed or gzip"
