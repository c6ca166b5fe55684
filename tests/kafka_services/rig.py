"""A real broker and real service processes, for the tests and the benchmarks."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
import urllib.error
import urllib.request
from collections import defaultdict
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from whisk_services.kafka.clients import new_consumer, new_producer
from whisk_services.kafka.connection import Connection
from whisk_services.kafka.records import Sender
from whisk_services.kafka.topics import ensure_topics, wait_for_topic

ROOT = Path(__file__).resolve().parents[2]
WHISK = str(Path(sys.executable).with_name("whisk"))
STAGES = ("preprocessor", "clusterer", "traverser", "extractor", "publisher")
PATIENCE = int(os.environ.get("TEST_PATIENCE_SECONDS", 180))


def free_ports(count):
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


def wait_for(condition, what, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what() if callable(what) else what}")
        time.sleep(0.05)
    return result


def http(url, method="GET", body=None, headers=None):
    """The status and body; (0, "") if nothing listens."""
    request = urllib.request.Request(url, body, headers or {}, method=method)
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as answer:
            return answer.status, answer.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()
    except OSError:
        return 0, ""


class Broker:
    def __init__(self, folder, properties=lambda broker: ""):
        self.folder = Path(folder)
        self.port, self.controller_port, self.secure_port = free_ports(3)
        self.address = f"127.0.0.1:{self.port}"
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "extra.properties").write_text("log.cleaner.backoff.ms=500\n" + properties(self))

    def script(self, command):
        settings = {
            "KAFKA_PORT": self.port,
            "KAFKA_CONTROLLER_PORT": self.controller_port,
            "KAFKA_DATA": self.folder / "data",
            "KAFKA_PROPERTIES": self.folder / "extra.properties",
        }
        environment = os.environ | {name: str(value) for name, value in settings.items()}
        done = subprocess.run([ROOT / "deploy/kafka", command], env=environment, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout

    @property
    def pid(self):
        return int((self.folder / "data/pid").read_text())

    def kill(self):
        os.kill(self.pid, signal.SIGKILL)
        wait_for(lambda: "not running" in self.script("stop"), "the broker to die")

    def __enter__(self):
        self.script("start")
        return self

    def __exit__(self, *_):
        self.script("stop")


class Worker:
    def __init__(self, command, log, environment, stdin=subprocess.DEVNULL):
        self.log_path = log
        with log.open("wb") as file:
            self.process = subprocess.Popen(
                list(map(str, command)), stdin=stdin, stdout=file, stderr=file, env=environment, cwd=log.parent
            )

    @property
    def log(self):
        return self.log_path.read_text()

    def logged(self, pattern):
        def found():
            ended = self.process.poll() is not None
            matches = re.findall(pattern, self.log)
            if ended and not matches:
                raise RuntimeError(f"{self.process.args} ended:\n{self.log}")
            return matches

        return wait_for(found, lambda: f"{pattern!r} in:\n{self.log}")[-1]

    def monitor(self, stage=r"\w+"):
        return self.logged(rf"{stage}: metrics and health at (http://[\d.:]+)")

    def wait_until_healthy(self, stage=r"\w+"):
        wait_for(lambda: http(self.monitor(stage) + "/healthz")[0] == 200, lambda: f"health:\n{self.log}")

    def metric(self, name, stage=r"\w+", /, **labels):
        families = text_string_to_metric_families(http(self.monitor(stage) + "/metrics")[1])
        samples = (sample for family in families for sample in family.samples)
        return sum(each.value for each in samples if each.name == name and labels.items() <= each.labels.items())

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        self.process.send_signal(signal.SIGCONT)
        return self.process.wait(60)


class Pipeline:
    """Services under one topic prefix. Settings reach them as WHISK_ variables."""

    def __init__(self, broker, folder, prefix, partitions=4, **settings):
        self.broker, self.folder, self.partitions = broker, Path(folder), partitions
        self.folder.mkdir(parents=True, exist_ok=True)
        self.connection = Connection(broker.address, prefix)
        settings = {"kafka": broker.address, "prefix": prefix, "partitions": partitions, "port": 0} | settings
        self.environment = os.environ | {f"WHISK_{name.upper()}": str(value) for name, value in settings.items()}
        self.workers = defaultdict(list)
        self._started = []
        self._closing = ExitStack()

    def spawn(self, name, *command, stdin=subprocess.DEVNULL, **variables):
        worker = Worker(command, self.folder / f"{len(self._started)}-{name}.log", self.environment | variables, stdin)
        self._started.append(worker)
        return worker

    def start(self, stage, *flags, **variables):
        worker = self.spawn(stage, WHISK, "run", stage, *flags, **variables)
        self.workers[stage].append(worker)
        return worker

    def start_each(self):
        for worker in [self.start(stage) for stage in STAGES]:
            worker.wait_until_healthy()

    def whisk(self, *words, stdin=None, status=0, **variables):
        command, environment = [WHISK, *map(str, words)], self.environment | variables
        done = subprocess.run(
            command, input=stdin, env=environment, cwd=self.folder, capture_output=True, text=True, timeout=PATIENCE
        )
        assert done.returncode == status, done.stderr
        return done

    @cached_property
    def topics(self):
        return ensure_topics(self.connection, self.partitions, None)

    @cached_property
    def producer(self):
        producer = new_producer(self.connection)
        self._closing.callback(producer.close, 1)
        return producer

    def send(self, *records):
        sender = Sender(self.producer, self.topics)
        for record in records:
            sender.send("texts", record.stream, record)
        sender.flush()

    def read(self, kind):
        """Every committed message that one of whisk's topics holds now."""
        partitions = wait_for_topic(self.connection, self.connection.named(kind)).all_partitions()
        messages = []
        with closing(new_consumer(self.connection, fetch_max_wait_ms=20)) as consumer:
            consumer.assign(partitions)
            ends = consumer.end_offsets(partitions)
            while any(consumer.position(each) < end for each, end in ends.items()):
                messages += [each for polled in consumer.poll(50, 10_000).values() for each in polled]
        return messages

    def read_json(self, kind):
        return [json.loads(message.value) for message in self.read(kind) if message.value]

    @cached_property
    def watcher(self):
        return self._closing.enter_context(closing(Watcher(self)))

    def summary(self, stream, received=None, when=lambda summary: True, seconds=PATIENCE):
        """Wait for a stream's latest summary to count so many texts."""

        def ready():
            latest = self.watcher.latest(stream)
            count = latest and latest["counts"]["received"]
            assert received is None or (count or 0) <= received, f"counted twice: {latest['counts']}"
            return latest and received in (None, count) and when(latest) and latest

        def state():
            return f"{received} texts in {stream!r}, which has {(self.watcher.latest(stream) or {}).get('counts')}"

        return wait_for(ready, lambda: f"{state()}\n{self.logs()}", seconds)

    def logs(self):
        return "\n".join(f"== {worker.log_path.name}\n{worker.log[-3000:]}" for worker in self._started)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for worker in self._started:
            worker.process.kill()
            worker.process.wait()
        self._closing.close()


class Watcher:
    """Follows the summaries topic as a stranger's program would, noting when each summary came."""

    def __init__(self, pipeline):
        self.seen = defaultdict(list)  # by stream: (time, summary or None)
        self._consumer = new_consumer(pipeline.connection)
        self._consumer.assign(pipeline.topics["summaries"].all_partitions())
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    def _follow(self):
        while not self._closed.is_set():
            for messages in self._consumer.poll(200).values():
                for each in messages:
                    self.seen[each.key.decode()].append((time.time(), each.value and json.loads(each.value)))

    def latest(self, stream):
        return self.seen[stream][-1][1] if self.seen.get(stream) else None

    def close(self):
        self._closed.set()
        self._thread.join()
        self._consumer.close(timeout_ms=1000)
