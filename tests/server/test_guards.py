import gzip
import subprocess

import pytest

from tests.server.live import WHISK, Subscriber, comments, eventually, lines
from whisk_services.server.limits import Limits

TOKEN = "an-invented-token"


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "other.example"},
        {"Host": "127.0.0.1.other.example", "Sec-Fetch-Site": "same-origin"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_websites_can_neither_post_nor_read(server, name, headers):
    assert server.request("POST", f"/streams/{name}/texts", lines(comments(1)), headers).status == 403
    assert server.request("GET", "/streams", headers=headers).status == 403
    assert server.request("GET", f"/streams/{name}/summary").status == 404


def test_the_page_itself_and_a_link_to_it_work(server, name):
    assert server.request("POST", f"/streams/{name}/texts", lines(comments(1)), {"Origin": server.url}).status == 200
    page = server.request("GET", "/", headers={"Sec-Fetch-Site": "cross-site", "Host": f"localhost:{server.port}"})
    assert (page.status, page.headers.get_content_type()) == (200, "text/html")
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]


def test_another_address_is_refused_without_a_token(tmp_path):
    command = [WHISK, "serve", "--data", str(tmp_path / "data"), "--host", "0.0.0.0"]
    refused = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (refused.returncode, "needs a token" in refused.stderr) == (2, True)
    assert not (tmp_path / "data").exists()


def test_a_token_guards_everything_but_the_page_and_health(start):
    server = start(env={"WHISK_TOKEN": TOKEN})

    def status(path, **headers):
        return server.request("GET", path, headers=headers).status

    for path in ("/streams", "/streams/s/events", "/metrics", "/openapi.json", "/?token=wrong"):
        assert status(path) == status(path, Authorization="Bearer wröng") == 401
    assert status("/") == status("/healthz") == 200
    assert status("/streams", Authorization=f"Bearer {TOKEN}", Host="whisk.example") == 200
    cookie, *attributes = server.request("GET", f"/?token={TOKEN}").headers["Set-Cookie"].split("; ")
    assert {"HttpOnly", "SameSite=Strict"} <= set(attributes)
    assert status("/streams", Cookie=cookie) == 200
    assert status("/streams", Cookie=cookie, Origin="https://other.example") == 403
    assert TOKEN not in server.log.read_text()


def test_what_is_too_large_gets_413(server, name):
    path = f"/streams/{name}/texts"
    assert server.request("POST", path, headers={"Content-Length": str(Limits.body_bytes + 1)}).status == 413
    swelling = gzip.compress(b" " * (Limits.body_bytes + 1), compresslevel=1)
    assert server.request("POST", path, swelling, {"Content-Encoding": "gzip"}).status == 413
    too_long = {"text": "word " * 200_001}
    assert server.request("POST", path, too_long).status == server.request("PUT", f"{path}/a", too_long).status == 413
    added = server.post(name, [too_long, {"text": "Fix the bridge."}])
    assert (added["accepted"], added["rejected"]) == (1, 1)


def test_streams_and_subscribers_past_their_limits_get_429_until_there_is_room(start):
    server = start("--max-streams", "2", "--max-subscribers", "1")
    for stream in ("a", "b", "a"):
        server.post(stream, comments(1))
    assert server.request("POST", "/streams/c/texts", lines(comments(1))).status == 429
    server.ok("DELETE", "/streams/a")
    server.post("c", comments(1))

    def subscribing():
        with Subscriber(server, "b") as subscriber:
            return subscriber.response.status

    with Subscriber(server, "b"):
        assert subscribing() == 429
    eventually(lambda: subscribing() == 200)
