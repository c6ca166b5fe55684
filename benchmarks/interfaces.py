"""The four ways to use whisk, driven alike. Each method returns what a user would then see."""

import json
import os
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.parse import quote_plus

import msgspec

from benchmarks.harness import json_lines, run, summarizing
from benchmarks.kafka import cpu_seconds
from tests.kafka_services.rig import Broker, Pipeline, http, wait_for
from tests.server.live import Server
from whisk_core import Whisk
from whisk_services.kafka import subscriber
from whisk_services.kafka.topics import DEFAULT_PARTITIONS

Row = dict[str, Any]
Summary = dict[str, Any]
POST_TEXTS, SENDERS = 1000, 4


class Load:
    """Rows in the form that each interface takes, made before the clock starts."""

    def __init__(self, folder: Path, name: str, rows: list[Row]) -> None:
        self.name, self.path = name, folder / "texts.jsonl"
        self.flags = () if "stream" in rows[0] else ("--stream", name)
        self.streams: dict[str, list[Row]] = defaultdict(list)
        for row in rows:
            stream = f"{name}-{row['stream']}" if "stream" in row else name
            self.streams[stream].append({field: value for field, value in row.items() if field != "stream"})
        encode = msgspec.json.Encoder().encode_lines
        self.path.write_bytes(
            encode([row | {"stream": f"{name}-{row['stream']}"} for row in rows] if not self.flags else rows)
        )
        self.posts = [
            (stream, encode(own[start : start + POST_TEXTS]))
            for stream, own in self.streams.items()
            for start in range(0, len(own), POST_TEXTS)
        ]


class Interface(ExitStack):
    def __init__(self, broker: Broker, folder: Path, settings: dict[str, object]) -> None:
        super().__init__()
        self.broker, self.folder, self.settings = broker, folder, settings
        self.flags = [word for name, value in settings.items() for word in (f"--{name}", str(value))]
        self.pids: list[int] = []
        self.start()

    def start(self) -> None:
        """Start what keeps running between loads."""

    def cpu_seconds(self) -> float:
        return sum(os.times()[:4]) + sum(map(cpu_seconds, self.pids))

    def add(self, load: Load) -> list[Summary]:
        """Each stream's summary, once it counts every text and has its labels."""
        raise NotImplementedError


class Command(Interface):
    """Every answer is a whole run, start-up included."""

    def add(self, load: Load, *flags: object) -> list[Summary]:
        return json_lines(run(*summarizing(load.path), *load.flags, *self.flags, *flags).output)

    def query(self, load: Load, query: str) -> Summary:
        return self.add(load, "--query", query)[0]

    def breakdown(self, load: Load, field: str) -> Summary:
        return self.add(load, "--by", field)[0]

    def assignments(self, load: Load) -> int:
        self.add(load, "--assignments", path := self.folder / "assignments.jsonl")
        return path.read_bytes().count(b"\n")


class Python(Interface):
    def add(self, load: Load) -> list[Summary]:
        summaries = []
        for rows in load.streams.values():
            self.model = Whisk(**self.settings).add(rows)
            summaries.append(msgspec.to_builtins(self.model.summary()))
        return summaries

    def query(self, load: Load, query: str) -> Summary:
        return msgspec.to_builtins(self.model.summary(query))

    def breakdown(self, load: Load, field: str) -> Summary:
        """The field is a setting, so this adds the texts too."""
        return msgspec.to_builtins(Whisk(by=field).add(load.streams[load.name]).summary())

    def assignments(self, load: Load) -> int:
        return len(self.model.assignments())

    def rename(self, load: Load, theme: int, label: str) -> Summary:
        return msgspec.to_builtins(self.model.rename(theme, label).summary())

    def delete(self, load: Load, text_id: str) -> Summary:
        return msgspec.to_builtins(self.model.remove(text_id).summary())


class HTTP(Interface):
    def start(self) -> None:
        server = Server(self.folder / "data", *self.flags)
        self.callback(server.kill)
        self.url, self.pids = server.url, [server.process.pid]

    def ask(self, stream: str, path: str, method: str = "GET", body: bytes | None = None) -> Any:
        status, answer = http(f"{self.url}/streams/{stream}/{path}", method, body)
        assert status in (200, 202), (status, answer)
        return json.loads(answer)

    def shown(self, stream: str, when: Callable[[Summary], bool]) -> Summary:
        def found() -> Summary | None:
            status, answer = http(f"{self.url}/streams/{stream}/summary")
            return summary if status == 200 and when(summary := json.loads(answer)) else None

        return wait_for(found, f"the summary of {stream}")

    def add(self, load: Load) -> list[Summary]:
        with ThreadPoolExecutor(1 if "window" in self.settings else SENDERS) as senders:
            list(senders.map(lambda post: self.ask(post[0], "texts", "POST", post[1]), load.posts))
        return [self.shown(stream, self.whole(rows)) for stream, rows in load.streams.items()]

    def whole(self, rows: list[Row]) -> Callable[[Summary], bool]:
        def counted(summary: Summary) -> bool:
            if "window" not in self.settings:
                return summary["counts"]["received"] >= len(rows)
            line = summary["timeline"]
            return line["start"] + line["step"] * len(summary["themes"][0]["trend"]) > rows[-1]["time"]

        return lambda summary: (
            counted(summary)
            and all(theme["quotes"] or theme["label"] != f"theme {theme['id']}" for theme in summary["themes"])
        )

    def query(self, load: Load, query: str) -> Summary:
        return self.ask(load.name, f"summary?query={quote_plus(query)}")

    def breakdown(self, load: Load, field: str) -> Summary:
        return self.ask(load.name, f"summary?by={field}")

    def search(self, load: Load, word: str) -> list[Row]:
        return self.ask(load.name, f"texts?search={word}")["texts"]

    def assignments(self, load: Load) -> int:
        pages = [self.ask(load.name, "texts?limit=1000")]
        while pages[-1]["next"]:
            pages.append(self.ask(load.name, f"texts?limit=1000&cursor={pages[-1]['next']}"))
        return sum(len(page["texts"]) for page in pages)

    def rename(self, load: Load, theme: int, label: str) -> Summary:
        steering = {"action": "rename", "theme": theme, "label": label}
        self.ask(load.name, "steering", "POST", json.dumps(steering).encode())
        return self.shown(load.name, lambda summary: any(each["label"] == label for each in summary["themes"]))

    def delete(self, load: Load, text_id: str) -> Summary:
        self.ask(load.name, f"texts/{text_id}", "DELETE")
        return self.shown(load.name, lambda summary: summary["counts"]["received"] < len(load.streams[load.name]))


class Kafka(HTTP):
    """`whisk ingest` in, the summaries topic out, and the publisher's API for the rest."""

    def start(self) -> None:
        pipeline = Pipeline(self.broker, self.folder, self.folder.name, DEFAULT_PARTITIONS, **self.settings)
        self.pipeline = self.enter_context(pipeline)
        pipeline.start_each()
        self.url = pipeline.workers["publisher"][0].logged(r"API are at (http://[\d.:]+)")
        self.pids = [self.broker.pid, *(worker.process.pid for (worker,) in pipeline.workers.values())]

    def add(self, load: Load) -> list[Summary]:
        self.pipeline.whisk("ingest", load.path, *load.flags)
        return [self.pipeline.summary(stream, when=self.whole(rows)) for stream, rows in load.streams.items()]

    def assignments(self, load: Load) -> int:
        records = subscriber.assignments(self.pipeline.connection, load.name, follow=False)
        return len({text.id for record in records for text in record.texts})


INTERFACES = (Command, Python, HTTP, Kafka)
