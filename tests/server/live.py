"""A real `whisk serve` process, a plain client for it, and invented comments."""

import http.client
import itertools
import json
import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

WHISK = str(Path(sys.executable).with_name("whisk"))
TOPICS = {
    "bus": [
        "The night bus is always late",
        "Our bus route needs more buses",
        "Bus fares and bus tickets cost too much",
    ],
    "bins": ["The rubbish bins overflow", "Rubbish collection skips our bins", "Recycling bins are full of rubbish"],
    "trees": ["Plant more oak trees in the park", "The old trees shade the park", "Stop felling the park trees"],
}
ENDINGS = ["every week", "this winter", "near the school", "on Mill Lane", "since spring", "again", "on Sundays"]


def comments(per_topic=20, prefix=""):
    rows = []
    for topic, openings in TOPICS.items():
        wordings = itertools.cycle(itertools.product(ENDINGS, openings))
        for number, (ending, opening) in zip(range(per_topic), wordings, strict=False):
            area = "north" if number % 4 else "south"
            rows.append({"id": f"{prefix}{topic}-{number}", "text": f"{opening} {ending}.", "area": area})
    return rows


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def theme_of(summary, topic):
    return next(theme for theme in summary["themes"] if topic in theme["quotes"][0]["id"])


def eventually(check, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Server:
    def __init__(self, folder, *flags, env=None):
        self.folder = Path(folder)
        self.log = self.folder.with_suffix(".log")
        with self.log.open("w") as log:
            command = [WHISK, "serve", "--data", str(folder), "--port", "0", *flags]
            self.process = subprocess.Popen(command, stderr=log, env=os.environ | (env or {}))
        self.port = int(eventually(self._announced_port, seconds=200))
        self.url = f"http://127.0.0.1:{self.port}"

    def _announced_port(self):
        assert self.process.poll() is None, self.log.read_text()
        found = re.search(r"http://127\.0\.0\.1:(\d+)", self.log.read_text())
        return found and found[1]

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=200)

    def request(self, method, path, body=None, headers=None):
        connection = self.connect()
        try:
            connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers or {})
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def ok(self, method, path, body=None):
        answer = self.request(method, path, body)
        assert answer.status == 200, (answer.body, self.log.read_text())
        return answer.json

    def get(self, path):
        return self.ok("GET", path)

    def post(self, stream, rows):
        return self.ok("POST", f"/streams/{quote(stream, safe='')}/texts", lines(rows))

    def summary(self, stream, parameters=""):
        return self.get(f"/streams/{quote(stream, safe='')}/summary?{parameters}")

    def steer(self, stream, **steering):
        return self.ok("POST", f"/streams/{stream}/steering", steering)

    def stored_bytes(self):
        return b"".join(path.read_bytes() for path in self.folder.iterdir())

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)


class Subscriber:
    def __init__(self, server, stream, parameters="", headers=None):
        self._connection = server.connect()
        self._connection.request("GET", f"/streams/{stream}/events?{parameters}", headers=headers or {})
        self.response = self._connection.getresponse()
        self.last_id = None

    def next(self, name):
        """The data of the next event with this name."""
        fields = {}
        for line in self.response:
            key, _, value = line.decode().rstrip("\n").partition(": ")
            fields[key] = value
            if line == b"\n":
                self.last_id = fields.get("id", self.last_id)
                if fields.get("event") == name:
                    return json.loads(fields["data"])
                fields = {}
        raise EOFError

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.response.close()
        self._connection.close()
