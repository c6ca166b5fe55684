import http.client
import itertools
import resource
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.server.live import WHISK, Subscriber, comments, eventually, lines, theme_of


def test_acknowledged_texts_survive_kill_9_and_none_counts_twice(start):
    acknowledged, unanswered = [], []

    def send(server, sender):
        for number in itertools.count():
            rows = comments(3, prefix=f"{sender}-{number}-")
            try:
                server.post("s", rows)
            except (OSError, http.client.HTTPException):
                return unanswered.extend(rows)
            acknowledged.extend(rows)
        return None

    server = start()
    for crash in range(2):
        with ThreadPoolExecutor(3) as pool:
            wanted = len(acknowledged) + 300
            senders = [pool.submit(send, server, f"{crash}.{sender}") for sender in range(3)]
            try:
                eventually(lambda wanted=wanted: len(acknowledged) > wanted, seconds=200)
                version = server.summary("s")["version"]
            finally:
                server.kill()
        assert [sender.result() for sender in senders] == [None] * 3
        server = start()
        assert server.summary("s")["version"] >= version
        assert server.post("s", acknowledged)["redelivered"] == len(acknowledged)

    server.post("s", unanswered)
    counts, sent = server.summary("s")["counts"], len(acknowledged) + len(unanswered)
    assert counts["received"] - counts["redelivered"] == server.get("/streams/s/texts")["total"] == sent


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_full_disk_gives_an_error_and_no_damage(start):
    server = start()
    server.post("s", comments())
    before = server.summary("s")
    _, hard = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    largest = max(path.stat().st_size for path in server.folder.iterdir())
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (largest + 20_000, hard))
    more = comments(1000, prefix="late-")
    for path in ("texts", "files?name=more.jsonl"):
        refused = server.request("POST", f"/streams/s/{path}", lines(more))
        assert (refused.status, "not stored" in refused.json["error"]) == (507, True)
    assert server.request("GET", "/healthz").status == 503
    assert server.summary("s") == before

    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (hard, hard))
    eventually(lambda: server.request("GET", "/healthz").status == 200)
    assert server.post("s", more)["redelivered"] == 0
    after = server.summary("s")
    assert after["counts"]["received"] == 3060
    server.kill()
    assert start().summary("s") == after


def test_a_deleted_text_leaves_counts_quotes_labels_and_storage(server, stream):
    secret = "Zanzibarski"
    rows = [{"id": f"x{n}", "text": f"{secret} poisons the harbour fish, {n} dead.", "who": secret} for n in range(12)]
    server.post(stream, rows)
    theme = theme_of(server.summary(stream), "x")
    server.steer(stream, action="pin", theme=theme["id"], quote=theme["quotes"][0])
    server.steer(stream, action="reject", theme=theme["id"], quote={"id": "x5", "start": 0, "end": 15})
    assert secret.encode() in server.stored_bytes()

    for row in rows[:-1]:
        server.ok("DELETE", f"/streams/{stream}/texts/{row['id']}")
    server.ok("PUT", f"/streams/{stream}/texts/x11", {"text": "The harbour is clean."})
    assert server.summary(stream, "fresh=false")["counts"]["received"] == 61
    assert secret.lower().encode() not in server.stored_bytes().lower()
    with Subscriber(server, stream, "after=0") as replay:
        assert replay.next("theme")["number"] == 1


def test_a_deleted_stream_leaves_storage(server, name):
    server.post(name, [row | {"text": f"Quillfeather says: {row['text']}"} for row in comments()])
    server.ok("DELETE", f"/streams/{name}")
    assert server.request("GET", f"/streams/{name}/summary").status == 404
    assert name not in [each["stream"] for each in server.get("/streams")["streams"]]
    assert b"quillfeather" not in server.stored_bytes().lower()


def test_a_second_server_on_the_folder_or_the_port_is_refused(server, tmp_path):
    for folder, port, message in ((server.folder, 0, "another whisk"), (tmp_path, server.port, "already in use")):
        command = [WHISK, "serve", "--data", str(folder), "--port", str(port)]
        second = subprocess.run(command, capture_output=True, text=True, timeout=200)
        assert (second.returncode, message in second.stderr) == (2, True), second.stderr


def test_settings_that_cannot_work_are_refused_and_not_remembered(start, tmp_path):
    (tmp_path / "empty").mkdir()
    command = [WHISK, "serve", "--data", str(tmp_path / "data"), "--port", "0", "--encoder", str(tmp_path / "empty")]
    assert subprocess.run(command, capture_output=True, timeout=200).returncode == 2
    assert start().post("s", comments(1))["accepted"] == 3


def test_the_window_and_other_settings_are_remembered(start):
    server = start("--window", "24h", "--quotes", "1")
    now = time.time()
    server.post("s", [row | {"time": now - 3 * 86400, "text": f"Formerly: {row['text']}"} for row in comments()])
    with Subscriber(server, "s"):
        assert server.stop() == 0

    server = start("--words", "12")
    server.post("s", [row | {"time": now} for row in comments(10, prefix="late-")])
    summary = server.summary("s")
    assert summary["counts"]["received"] == server.get("/streams/s/texts")["total"] == 30
    assert {len(theme["quotes"]) for theme in summary["themes"]} == {1}
    assert sum(len(shown["text"].split()) for shown in summary["summary"]) <= 12
    server.stop()
    assert b"Formerly" not in server.stored_bytes()
