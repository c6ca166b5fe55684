"""Things that go wrong, steady load to go wrong under, and the audit of what was published meanwhile."""

import signal
import threading
import time
from collections import Counter, defaultdict
from itertools import pairwise

from kafka.admin import ConfigResource, ConfigResourceType

from tests.kafka_services.comments import comments
from tests.kafka_services.rig import wait_for
from whisk_schemas.inputs import Texts
from whisk_services.kafka.clients import SESSION_SECONDS, connect


class Load:
    """Sends a few texts to each stream, several times a second, until the block ends."""

    def __init__(self, pipeline, streams, texts_a_second=200):
        self.pipeline, self.sent = pipeline, {stream: [] for stream in streams}
        self._size = max(1, texts_a_second // 5 // len(streams))
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._send, daemon=True)

    def _send(self):
        while not self._done.wait(0.2):
            batches = [
                Texts(stream, comments(self._size, seed=f"{stream}{len(sent)}", first=len(sent)))
                for stream, sent in self.sent.items()
            ]
            self.pipeline.send(*batches)
            for batch in batches:
                self.sent[batch.stream] += batch.texts

    def wait_until_flowing(self):
        """Until every stream's summary counts a text that has not been sent yet."""
        for stream, sent in [(stream, len(sent)) for stream, sent in self.sent.items()]:
            self.pipeline.summary(stream, when=lambda summary, sent=sent: summary["counts"]["received"] > sent)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        self._thread.join()


def kill(pipeline, *stages):
    for stage in stages:
        pipeline.workers[stage].pop(0).stop(signal.SIGKILL)
    for worker in [pipeline.start(stage) for stage in stages]:
        worker.wait_until_healthy()


def add_workers(pipeline, *stages):
    for worker in [pipeline.start(stage) for stage in stages]:
        worker.wait_until_healthy()


def remove_workers(pipeline, *stages):
    for stage in stages:
        worker = pipeline.workers[stage].pop(0)
        assert worker.stop() == 0, worker.log


def freeze(pipeline, stage, meanwhile=lambda: None):
    """Stop a worker past its session, and let it wake believing that it still owns its partitions."""
    process = pipeline.workers[stage][0].process
    process.send_signal(signal.SIGSTOP)
    time.sleep(SESSION_SECONDS + 2)
    meanwhile()
    process.send_signal(signal.SIGCONT)


def restart_broker(pipeline):
    pipeline.broker.kill()
    pipeline.broker.script("start")


def compact(pipeline, kind):
    """Have the broker compact a topic, and wait until it really has dropped records from every partition in use."""
    eager = {"segment.ms": "1000", "min.cleanable.dirty.ratio": "0.01", "delete.retention.ms": "100"}
    admin = connect(pipeline.connection)
    admin.alter_configs([ConfigResource(ConfigResourceType.TOPIC, pipeline.topics[kind].name, eager)])
    admin.close()

    def records():
        time.sleep(0.5)
        return {(message.partition, message.offset) for message in pipeline.read(kind)}

    def compacted():
        now = records()
        in_use, thinned = ({partition for partition, _ in each} for each in (now - before, before - now))
        return in_use and in_use <= thinned

    before = records()
    wait_for(compacted, "compaction")


def audit(pipeline, sent, redelivered=0):
    """Check everything published about the streams in `sent` against the texts that were sent to them."""
    finals = {stream: pipeline.summary(stream, len(texts) * (1 + redelivered)) for stream, texts in sent.items()}
    published = defaultdict(lambda: defaultdict(list))
    for kind in ("assignments", "events"):
        for record in pipeline.read_json(kind):
            published[record["stream"]][kind].append(record)
    for stream, texts in sent.items():
        counts = finals[stream]["counts"]
        assert (counts["redelivered"], counts["rejected"]) == (len(texts) * redelivered, 0), counts
        assert counts["themed"] + counts["unthemed"] == len(texts), counts
        summaries = [summary for _, summary in pipeline.watcher.seen[stream]]
        for earlier, later in pairwise(summaries):
            assert earlier["version"] < later["version"]
            assert earlier["counts"]["received"] <= later["counts"]["received"]
        events = published[stream]["events"]
        assert [event["number"] for event in events] == list(range(1, len(events) + 1))
        _audit_themes(summaries, published[stream]["assignments"], {text.id: text.text for text in texts})
    assert not pipeline.read("dead-letters")


def _audit_themes(summaries, assignments, sources):
    """Each summary must be a moment of the one history that the assignments tell, so no id can mean two things."""
    history, ids, themes, sizes = iter(assignments), {}, {}, Counter()
    gone, alive = set(), set()
    for summary in summaries:
        shown = Counter({theme["id"]: theme["count"] for theme in summary["themes"]})
        shown[None] = summary["counts"]["unthemed"]
        while sizes != shown:
            record = next(history, None)
            assert record, f"the assignments never add up to version {summary['version']}"
            for text in record["texts"]:
                assert ids.setdefault(text["seq"], text["id"]) == text["id"]
                if text["id"] in themes:
                    sizes[themes[text["id"]]] -= 1
                themes[text["id"]] = text["theme"]
                sizes[text["theme"]] += 1
        assert not gone & shown.keys(), "a theme's id came back"
        gone, alive = gone | (alive - shown.keys()), set(shown)
        for theme in summary["themes"]:
            for quote in theme["quotes"]:
                assert sources[quote["id"]][quote["start"] : quote["end"]] == quote["text"]
    assert sorted(ids.values()) == sorted(sources)
