"""Topics that the first release wrote, with invented texts. Never make `format-1.msgpack.gz` again.

The stream `town` is steered as in the server's frozen folder. The services were then stopped from the last to the
first, with more texts sent after each, so every topic between them holds records that nobody has read yet.
"""

import gzip
import json
from pathlib import Path

import msgpack

from tests.kafka_services.rig import Pipeline, http, wait_for
from tests.server.live import comments
from tests.server.test_format_1 import check_steering
from whisk_schemas.inputs import Text, Texts
from whisk_services.kafka import subscriber
from whisk_services.kafka.records import Sender


def test_the_services_go_on_from_them(broker, tmp_path):
    frozen = msgpack.unpackb(gzip.decompress(Path(__file__).with_name("format-1.msgpack.gz").read_bytes()))
    with Pipeline(broker, tmp_path, "frozen", partitions=1) as pipeline:
        sender = Sender(pipeline.producer, pipeline.topics)
        for kind, messages in frozen.items():
            for key, value, headers in messages:
                sender.send_bytes(kind, 0, key, value, list(map(tuple, headers)))
        sender.flush()
        (before,) = subscriber.summaries(pipeline.connection, follow=False)
        assert (before.stream, before.version, before.counts.received) == ("town", 6, 39)

        pipeline.start_each()
        pipeline.summary("town", 58)
        pipeline.send(Texts("town", [Text(comments(12)[0]["text"], "bus-0"), Text("The night bus never came.")]))
        summary = pipeline.summary("town", 60, when=lambda summary: all(each["quotes"] for each in summary["themes"]))
        assert (summary["counts"]["redelivered"], summary["rejections"]) == (2, {"malformed row": 1})
        assert {theme["id"]: theme["count"] for theme in summary["themes"] if theme["id"] in (2, 3)} == {2: 12, 3: 12}
        check_steering(summary)
        assert len(pipeline.read("dead-letters")) == len(frozen["dead-letters"]), pipeline.logs()

        town = pipeline.workers["publisher"][0].logged(r"API are at (http://[\d.:]+)") + "/streams/town"
        wait_for(lambda: "never came" in http(f"{town}/texts/2")[1], pipeline.logs)
        texts = {text["id"]: text for text in json.loads(http(f"{town}/texts?limit=100")[1])["texts"]}
        late = {f"late-{number}" for number in range(18)}
        assert texts.keys() == {row["id"] for row in comments(12)} - {"bus-7"} | late | {"1", "2", "blank", "plain"}
        assert (texts["trees-11"]["author"], texts["trees-11"]["meta"]) == ("resident-8", {"area": "north"})
