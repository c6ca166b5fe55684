"""`whisk run all` as its users meet it: the commands, other programs' records, the API and the metrics."""

import base64
import json
import os
import random
import signal
import subprocess
import sys
from contextlib import closing

import msgpack
import pytest

from tests.kafka_services.comments import comments, json_lines
from tests.kafka_services.rig import ROOT, STAGES, WHISK, Pipeline, http, wait_for
from whisk_schemas.inputs import MAX_TEXT_CHARACTERS, Steer, Text, Texts
from whisk_services.kafka import subscriber
from whisk_services.kafka.clients import connect, new_producer

pytestmark = pytest.mark.timeout(600)

THEIRS = "shop-reviews"
MAPPING = ["--input-topic", THEIRS, "--text-field", "review.body", "--id-field", "ref", "--stream-field", "product"]


@pytest.fixture(scope="module")
def whisk(broker, tmp_path_factory):
    with Pipeline(broker, tmp_path_factory.mktemp("all"), "all", partitions=2) as pipeline:
        with closing(connect(pipeline.connection)) as admin:
            admin.create_topics({THEIRS: {"num_partitions": 4}})
        pipeline.all = pipeline.start("all", *MAPPING)
        for stage in STAGES:
            pipeline.all.wait_until_healthy(stage)
        pipeline.api = pipeline.all.logged(r"API are at (http://[\d.:]+)")
        yield pipeline


@pytest.fixture(scope="module")
def town(whisk):
    texts = comments(400)
    (whisk.folder / "town.jsonl").write_text(json_lines(texts, stream="town") + "{broken\n")
    assert "town.jsonl, line 401" in whisk.whisk("ingest", "town.jsonl").stderr
    whisk.summary("town", 401, when=quoted)
    return {text.id: text.text for text in texts}


def quoted(summary):
    return summary["themes"] and all(theme["quotes"] for theme in summary["themes"])


def dead_letters(whisk, stream):
    return [letter for letter in whisk.read_json("dead-letters") if letter["stream"] == stream]


def children(worker):
    listed = subprocess.run(["ps", "-ww", "-A", "-o", "ppid=,pid=,args="], capture_output=True, text=True).stdout
    rows = [line.split() for line in listed.splitlines()]
    return {
        row[row.index("run") + 1]: int(row[1]) for row in rows if row[0] == str(worker.process.pid) and "run" in row
    }


def test_a_late_subscriber_gets_the_latest_summary_and_then_updates(whisk, town):
    follower = whisk.spawn("subscribe", WHISK, "subscribe", "--format", "json")
    first = json.loads(follower.logged(r'(?m)^\{"stream":"town".*\n'))
    assert (first["counts"]["received"], first["counts"]["rejected"]) == (401, 1)
    for quote in first["summary"] + [quote for theme in first["themes"] for quote in theme["quotes"]]:
        assert town[quote["id"]][quote["start"] : quote["end"]] == quote["text"]
    whisk.whisk("ingest", "-", "--stream", "later", stdin="Fix the bridge.\n")
    follower.logged('"stream":"later"')
    assert follower.stop() == 0
    assert all(json.loads(line)["counts"] for line in follower.log.splitlines())
    assert first["themes"][0]["label"] in whisk.whisk("subscribe", "--once", "--stream", "town").stdout


def test_follow_sends_lines_as_they_are_written(whisk):
    path = whisk.folder / "growing.jsonl"
    path.write_text(json_lines(comments(5)))
    ingest = whisk.spawn("ingest", WHISK, "ingest", path, "--follow", "--stream", "growing")
    whisk.summary("growing", 5)
    with path.open("a") as file:
        file.write(json_lines(comments(3, first=5)))
    whisk.summary("growing", 8)
    ingest.wait_until_healthy()
    assert ingest.metric("whisk_texts_in_total") == 8
    assert ingest.stop() == 0


def test_events_have_labels(whisk):
    for start in (0, 300):
        whisk.send(Texts("news", comments(300, seed=start, first=start) if start else comments(12)))
        whisk.summary("news", 312 if start else 12, when=quoted if start else bool)
    printed = whisk.whisk("subscribe", "--events", "--once", "--stream", "news", "--format", "json").stdout
    events = [json.loads(line) for line in printed.splitlines()]
    assert [event["number"] for event in events] == list(range(1, len(events) + 1))
    assert events and all(event["label"] and not event["label"].startswith("theme ") for event in events)
    assert whisk.whisk("subscribe", "--events", "--once", "--stream", "news").stdout.startswith("news: ")


def test_an_existing_unkeyed_topic_loses_nothing_and_aborted_input_is_not_counted(whisk):
    def produce(producer, texts):
        for number, text in enumerate(texts):
            review = {"ref": text.id, "product": f"p{number % 3}", "review": {"body": text.text}}
            producer.send(THEIRS, json.dumps(review).encode(), partition=number % 4)
        producer.flush()

    with closing(new_producer(whisk.connection, transactional_id="shop", compression_type="gzip")) as producer:
        producer.init_transactions()
        for start, end in enumerate(("commit", "abort", "commit", "abort")):
            producer.begin_transaction()
            produce(producer, comments(300, first=300 * start))
            getattr(producer, f"{end}_transaction")()
    produce(whisk.producer, comments(12, first=5000))
    for product in ("p0", "p1", "p2"):
        assert whisk.summary(product, 204)["counts"]["redelivered"] == 0
    ids = {text["id"] for each in whisk.read_json("assignments") if each["stream"] == "p0" for text in each["texts"]}
    assert ids == {f"c{number}" for number in (*range(0, 300, 3), *range(600, 900, 3), *range(5000, 5012, 3))}
    wait_for(lambda: whisk.all.metric("whisk_lag_records", "preprocessor") == 0, "commits to pass the markers")


def test_plain_records_and_dead_letters(whisk):
    good = {"stream": "default", "text": "Keep the night bus."}
    usable = [json.dumps(good).encode(), msgpack.packb(good), json.dumps([good, good]).encode(), msgpack.packb([good])]
    unusable = [b"\xff\x00junk", b'{"text": ', b'{"body": "elsewhere"}', b'{"text": 7}', b"[" * 100_000, b"42", b""]
    for value in random.Random(1).sample(usable + unusable, 11):
        whisk.producer.send("all.texts", value, key=os.urandom(4))
    whisk.producer.flush()
    assert whisk.summary("default", 12)["counts"]["rejected"] == len(unusable)
    letters = dead_letters(whisk, "default")
    assert sorted(base64.b64decode(letter["value"]) for letter in letters) == sorted(unusable)
    assert all(letter["reason"] and f"offset {letter['offset']}" in letter["detail"] for letter in letters)


def test_junk_on_the_inner_topics_and_bad_steering_stop_nothing(whisk, town):
    for topic in ("batches", "jobs", "paths", "results", "changes"):
        for partition in (0, 1):
            whisk.producer.send(f"all.{topic}", b"junk", partition=partition)
    whisk.send(Steer("town", "hide", 99_999), Texts("after-junk", comments(100)))
    whisk.summary("after-junk", 100, when=quoted)
    wait_for(lambda: len(dead_letters(whisk, "")) == 8, "dead letters")
    assert {letter["stage"] for letter in dead_letters(whisk, "")} == set(STAGES[1:])
    wait_for(lambda: "bad steering" in [letter["reason"] for letter in dead_letters(whisk, "town")], "a dead letter")


def test_the_largest_legal_text_passes_and_a_larger_one_is_rejected(whisk):
    largest = ("Ночной автобус опять опоздал. 夜班车又晚点了。 " * 30_000)[:MAX_TEXT_CHARACTERS]
    rows = json_lines([Text(largest, "largest"), Text(largest + "!", "larger"), *comments(20)], stream="large")
    (whisk.folder / "large.jsonl").write_text(rows)
    whisk.whisk("ingest", "large.jsonl")
    assert whisk.summary("large", 22)["rejections"] == {"too long": 1}
    assert [letter["reason"] for letter in dead_letters(whisk, "large")] == ["too long"]
    assert wait_for(lambda: largest in http(f"{whisk.api}/streams/large/texts/largest")[1], "the text")


def test_a_summary_too_large_for_a_record_is_shortened_there_and_whole_for_our_subscriber(whisk):
    texts = comments(60)
    for text in texts:
        text.meta = {"attachment": "x" * 100_000}
    whisk.send(Texts("wide", texts))
    short = whisk.summary("wide", 60, when=quoted)
    assert short["truncated"] and sum(theme["count"] for theme in short["themes"]) == short["counts"]["themed"]
    (whole,) = subscriber.summaries(whisk.connection, "wide", follow=False)
    assert len(whole.themes[0].quotes[0].meta["attachment"]) == 100_000


def test_the_api_adds_steers_and_deletes_through_kafka(whisk):
    stream = f"{whisk.api}/streams/posted"

    def summary_where(condition):
        def found():
            status, body = http(f"{stream}/summary")
            return status == 200 and condition(json.loads(body)) and json.loads(body)

        return wait_for(found, lambda: f"{http(stream + '/summary')}\n{whisk.logs()}")

    assert http(whisk.api)[1].lstrip().lower().startswith("<!doctype html")
    assert http(f"{stream}/texts", "POST", json_lines(comments(200), side="for").encode())[0] == 202
    theme = summary_where(lambda summary: summary["counts"]["received"] == 200 and quoted(summary))["themes"][0]
    quote = theme["quotes"][0]
    assert quote["text"] in http(f"{stream}/texts/{quote['id']}")[1]
    assert json.loads(http(f"{stream}/summary?by=side")[1])["themes"][0]["breakdown"] == {
        "side": {"for": theme["count"]}
    }

    steering = json.dumps({"action": "rename", "theme": theme["id"], "label": "ours"}).encode()
    assert http(f"{stream}/steering", "POST", steering)[0] == 202
    assert http(f"{stream}/texts/{quote['id']}", "DELETE")[0] == 202
    after = summary_where(lambda summary: summary["counts"]["received"] == 199)
    assert "ours" in [each["label"] for each in after["themes"]]
    assert f'"{quote["id"]}"' not in json.dumps(after)
    assert http(f"{stream}/texts/{quote['id']}")[0] == 404

    assert http(stream, "DELETE")[0] == 202
    wait_for(lambda: http(f"{stream}/summary")[0] == 404 and not whisk.watcher.latest("posted"), "the stream to go")
    assert not list(subscriber.summaries(whisk.connection, "posted", follow=False))
    http(f"{stream}/texts", "POST", json_lines(comments(7)).encode())
    assert summary_where(lambda summary: summary["counts"]["received"] == 7)["version"] > after["version"]


def test_a_second_publisher_needs_no_flags_and_answers_for_every_stream(whisk, town):
    second = whisk.start("publisher")
    api = second.logged(r"API are at (http://[\d.:]+)")
    assert second.monitor() != whisk.all.monitor("publisher")
    for stream in ("town", "after-junk"):
        path = f"/streams/{stream}/summary"
        wait_for(lambda path=path: http(api + path) == http(whisk.api + path), "the same answer")
    assert town["c7"] in http(f"{api}/streams/town/texts/c7")[1]
    assert second.stop() == 0


def test_the_faust_example_reports_themes(whisk, town):
    example = whisk.spawn("example", sys.executable, ROOT / "examples/faust_app.py", "worker", "--without-web")
    assert example.logged(r"'town': \d+ texts on .*: '(.+)'") in " ".join(town.values())
    example.stop(signal.SIGKILL)


def test_metrics_name_no_stream(whisk, town):
    for stage in STAGES:
        assert whisk.all.metric("whisk_texts_in_total", stage, stage=stage) > 0
        assert whisk.all.metric("whisk_stage_seconds_count", stage, stage=stage) > 0
        assert "town" not in http(whisk.all.monitor(stage) + "/metrics")[1]
    assert whisk.all.metric("whisk_state_bytes", "clusterer") > 0
    assert whisk.all.metric("whisk_publish_delay_seconds_count", "publisher") > 0
    wait_for(lambda: whisk.all.metric("whisk_themes", "publisher") > 0, "the themes")


def test_a_dead_service_is_restarted_and_sigterm_stops_them_all(whisk):
    before = children(whisk.all)
    assert before.keys() == set(STAGES)
    os.kill(before["extractor"], signal.SIGKILL)
    wait_for(lambda: children(whisk.all).get("extractor") not in (None, before["extractor"]), "a new extractor")
    whisk.send(Texts("last", comments(100)))
    whisk.summary("last", 100, when=quoted)
    assert whisk.all.stop() == 0
    assert all(f"{stage}: stopped" in whisk.all.log for stage in STAGES), whisk.all.log
    assert "Traceback" not in whisk.all.log
