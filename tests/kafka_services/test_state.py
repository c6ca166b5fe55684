"""The state log and the restoring of shards, on the real broker."""

import random
import sys
from collections import Counter
from contextlib import closing

from tests.kafka_services.comments import comments
from tests.kafka_services.rig import wait_for
from whisk_schemas.inputs import Texts, Tick
from whisk_services.clusterer.backlog import Backlog
from whisk_services.kafka.clients import connect, new_producer
from whisk_services.kafka.records import Sender
from whisk_services.kafka.state_log import StateLog
from whisk_services.kafka.topics import MAX_VALUE_BYTES


def test_pieces_of_any_size_come_back_as_last_committed(pipeline):
    chance, expected = random.Random(3), {}
    sizes = [None, 0, 10, MAX_VALUE_BYTES, MAX_VALUE_BYTES + 1, 3 * MAX_VALUE_BYTES]
    for ending in ("commit", "commit", "abort", "commit", "crash", "commit", "commit"):
        producer = new_producer(pipeline.connection, transactional_id=pipeline.connection.named("test"))
        sender, state = Sender(producer, pipeline.topics), StateLog("clusterer-state", 0)
        producer.init_transactions()
        assert state.restore(pipeline.connection, lambda: None) == expected
        assert state.size == sum(map(len, expected.values()))
        drawn = {("s", name): chance.choice(sizes) for name in "abcd"}
        pieces = {key: None if size is None else chance.randbytes(size) for key, size in drawn.items()}
        producer.begin_transaction()
        state.write(sender, pieces)
        sender.flush()
        if ending != "crash":
            getattr(producer, f"{ending}_transaction")()
        if ending == "commit":
            expected = {key: value for key, value in pieces.items() if value is not None}
        producer.close(0)


def test_lost_state_is_rebuilt_and_added_partitions_are_refused(pipeline):
    pipeline.send(Texts("s", comments(50)))
    pipeline.start("preprocessor")
    clusterer = pipeline.start("clusterer")
    wait_for(lambda: pipeline.read("assignments"), "the first count")
    assert clusterer.stop() == 0

    state, batches = pipeline.topics["clusterer-state"].name, pipeline.topics["batches"].name
    with closing(connect(pipeline.connection)) as admin:
        admin.delete_topics([state])
        wait_for(lambda: state not in admin.list_topics(), "the topic to go")
        clusterer = pipeline.start("clusterer")
        clusterer.logged("has lost its state")
        wait_for(lambda: len(pipeline.read("assignments")) == 2, "the second count")
        assert clusterer.stop() == 0

        admin.create_partitions({state: 3, batches: 3})
    assert "had 2 partitions and now has 3" in pipeline.whisk("run", "clusterer", status=2).stderr


FAILING_TICKS = """
from whisk_core.cluster.stream import Stream
from whisk_services.cli.main import main
tick = Stream.tick
Stream.tick = lambda stream, now: 1 / 0 if stream.name == "unlucky" else tick(stream, now)
main(["run", "clusterer"])
"""


def test_a_stream_whose_tick_fails_holds_up_no_other_and_loses_nothing(pipeline):
    def placed():
        return Counter(each["stream"] for each in pipeline.read_json("assignments") for _ in each["texts"])

    partition_of = pipeline.topics["batches"].partition_of
    neighbour = next(name for name in "abcdefgh" if partition_of(name) == partition_of("unlucky"))
    pipeline.send(Texts("unlucky", comments(30)), Texts(neighbour, comments(20)))
    pipeline.start("preprocessor")
    faulty = pipeline.spawn("faulty", sys.executable, "-c", FAILING_TICKS)
    wait_for(lambda: placed() == {neighbour: 20}, pipeline.logs)
    assert faulty.metric("whisk_failed_ticks_total") == 1 and faulty.stop() == 0
    pipeline.start("clusterer")
    wait_for(lambda: placed() == {neighbour: 20, "unlucky": 30}, pipeline.logs)


SLOW_TICKS = """
import time
from whisk_core.cluster.stream import Stream
from whisk_services.cli.main import main
tick = Stream.tick
Stream.tick = lambda stream, now: time.sleep(0.4) or tick(stream, now)
main(["run", "clusterer", "--tick-interval", "0"])
"""


def test_a_long_run_of_ticks_is_committed_in_turns(pipeline):
    partition_of = pipeline.topics["batches"].partition_of
    names = [name for name in map(str, range(100)) if partition_of(name) == 0][:8]
    pipeline.send(*(Texts(name, comments(5)) for name in names), *map(Tick, names))
    pipeline.start("preprocessor")
    wait_for(lambda: len(pipeline.read("batches")) == 16, pipeline.logs)
    pipeline.spawn("slow", sys.executable, "-c", SLOW_TICKS)
    wait_for(lambda: len(pipeline.read("assignments")) >= 8, pipeline.logs)
    assert sorted(each["stream"] for each in pipeline.read_json("assignments")) == sorted(names)
    positions = [message for message in pipeline.read("clusterer-state") if b"kafka/position" in message.key]
    assert len(positions) >= 3


def test_a_flood_is_a_backlog_that_soon_ends_and_a_trickle_is_none():
    backlog = Backlog()
    backlog.took(200, waited=0)
    assert not backlog
    backlog.took(10_000_000, waited=0)
    assert backlog
    wait_for(lambda: not backlog, "the backlog to end", seconds=2)
    backlog.took(1, waited=60)
    assert backlog
