import signal
from contextlib import closing

from kafka.admin import OffsetSpec

from tests.kafka_services.comments import comments
from tests.kafka_services.rig import STAGES, wait_for
from whisk_core.engine import Engine
from whisk_schemas.inputs import Remove, Steer, Text, Texts, Tick
from whisk_schemas.settings import Settings
from whisk_services.kafka import subscriber
from whisk_services.kafka.clients import connect


def test_same_counts_members_and_quotes_despite_a_restore_and_a_replay(pipeline):
    texts = [*comments(3000), Text(""), Text("Yep."), *comments(10)]
    first = [Texts("s", texts[:700]), Texts("s", texts[700:900]), Tick("s"), Texts("s", texts[900:1500])]
    second = [Texts("s", texts[1500:1510]), Tick("s"), Remove("s", ["c1", "c2"]), Texts("s", texts[1510:]), Tick("s")]
    engine = Engine(Settings())
    for record in first + second:
        engine.apply(record)
    last = [Steer("s", "rename", engine.summary("s").themes[0].id, label="chosen"), Tick("s")]
    for record in last:
        engine.apply(record)

    pipeline.send(*first)
    for stage in STAGES:
        pipeline.start(stage, "--tick-interval", 0)
    pipeline.summary("s", 900)
    assert [pipeline.workers[stage].pop().stop(signal.SIGINT) for stage in ("preprocessor", "clusterer")] == [0, 0]
    with closing(connect(pipeline.connection)) as admin:
        start = dict.fromkeys(pipeline.topics["texts"].all_partitions(), OffsetSpec.EARLIEST)
        admin.reset_group_offsets(pipeline.connection.named("preprocessor"), start)
    pipeline.send(*second, *last)
    preprocessor = pipeline.start("preprocessor")
    pipeline.start("clusterer", "--tick-interval", 0)

    def latest():
        (summary,) = subscriber.summaries(pipeline.connection, follow=False)
        return summary

    def shown(summary):
        themes = [(each.id, each.label, each.count, each.distinct, each.quotes) for each in summary.themes]
        return summary.counts, themes, summary.summary

    pipeline.summary("s", when=lambda summary: summary["themes"][0]["label"] == "chosen")
    wait_for(lambda: shown(latest()) == shown(engine.summary("s")), lambda: f"{latest()} to be {engine.summary('s')}")
    assert preprocessor.metric("whisk_texts_in_total") == len(texts), "nothing was replayed"

    members = {}
    for record in subscriber.assignments(pipeline.connection, "s", follow=False):
        members |= {text.seq: (text.id, text.theme) for text in record.texts}
        members = {seq: each for seq, each in members.items() if seq not in record.removed}
    expected = engine.clusterer.assignments("s")
    themes = [theme if theme >= 0 else None for theme in expected.themes.tolist()]
    assert sorted(members.values()) == sorted(zip(engine.clusterer.ids("s", expected.seqs), themes, strict=True))
