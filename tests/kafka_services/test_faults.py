"""One pipeline goes through every fault in turn, under load. After each, all that it ever published is audited."""

import signal
import subprocess

import pytest

from tests.kafka_services import faults
from tests.kafka_services.comments import comments, json_lines
from tests.kafka_services.rig import STAGES, WHISK, Pipeline
from whisk_schemas.inputs import Texts

pytestmark = pytest.mark.timeout(900)


@pytest.fixture(scope="module")
def running(broker, tmp_path_factory):
    with Pipeline(broker, tmp_path_factory.mktemp("faults"), "faults", partitions=2) as pipeline:
        pipeline.start_each()
        yield pipeline


@pytest.fixture
def load(running, request):
    """A stream on each partition."""
    names = (f"{request.node.name}-{number}" for number in range(50))
    streams = {running.topics["batches"].partition_of(name): name for name in names}
    return faults.Load(running, list(streams.values()), texts_a_second=100)


@pytest.mark.parametrize(
    "stages", [("clusterer", "traverser"), ("preprocessor", "extractor", "publisher")], ids="+".join
)
def test_kill(running, load, stages):
    with load:
        load.wait_until_flowing()
        faults.kill(running, *stages)
        load.wait_until_flowing()
    faults.audit(running, load.sent)
    for stream in load.sent:
        running.summary(stream, when=lambda summary: all(theme["quotes"] for theme in summary["themes"]))


def test_workers_join_freeze_and_leave(running, load):
    with load:
        load.wait_until_flowing()
        faults.add_workers(running, *STAGES)
        load.wait_until_flowing()
        faults.freeze(running, "clusterer", meanwhile=load.wait_until_flowing)
        load.wait_until_flowing()
        faults.freeze(running, "preprocessor", meanwhile=load.wait_until_flowing)
        load.wait_until_flowing()
        assert running.workers["clusterer"][1].metric("whisk_texts_out_total") > 0
        faults.remove_workers(running, *STAGES)
        load.wait_until_flowing()
    faults.audit(running, load.sent)


def test_broker_restart(running, load, caplog):
    caplog.set_level("CRITICAL", "kafka")
    with load:
        load.wait_until_flowing()
        faults.restart_broker(running)
        load.wait_until_flowing()
    faults.audit(running, load.sent)


def test_restore_after_compaction(running, load):
    with load:
        load.wait_until_flowing()
        faults.compact(running, "clusterer-state")
        faults.compact(running, "publisher-state")
        faults.remove_workers(running, "clusterer", "publisher")
        faults.add_workers(running, "clusterer", "publisher")
        load.wait_until_flowing()
    faults.audit(running, load.sent)


def test_whole_input_twice(running, load):
    with load:
        load.wait_until_flowing()
    running.send(*(Texts(stream, texts) for stream, texts in load.sent.items()))
    faults.audit(running, load.sent, redelivered=1)


def test_killed_ingest_is_run_again(running):
    texts = comments(600)
    ingest = running.spawn("ingest", WHISK, "ingest", "-", "--stream", "resent", stdin=subprocess.PIPE)
    ingest.process.stdin.write(json_lines(texts[:250]).encode())
    ingest.process.stdin.flush()
    running.summary("resent", 250)
    ingest.stop(signal.SIGKILL)
    running.whisk("ingest", "-", "--stream", "resent", stdin=json_lines(texts))
    counts = running.summary("resent", 850)["counts"]
    assert (counts["themed"] + counts["unthemed"], counts["redelivered"]) == (600, 250)
