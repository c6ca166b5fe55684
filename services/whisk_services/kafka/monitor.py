"""A service's `/metrics` and `/healthz`, and the watch on the broker behind them."""

import errno
import logging
import threading
import time
from collections.abc import Sequence
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from kafka import KafkaAdminClient
from kafka.admin import OffsetSpec
from kafka.errors import KafkaError
from prometheus_client import CONTENT_TYPE_LATEST, Counter, Gauge, generate_latest

from whisk_schemas.errors import WhiskError
from whisk_services.kafka.clients import open_admin
from whisk_services.kafka.connection import Connection
from whisk_services.kafka.topics import describe

log = logging.getLogger(__name__)

DEFAULT_PORTS = {
    "ingest": 9460,
    "preprocessor": 9461,
    "clusterer": 9462,
    "traverser": 9463,
    "extractor": 9464,
    "publisher": 9465,
}
LOOK_SECONDS = 3
SILENT_SECONDS = 300  # longer than any one step of work, such as restoring a partition

HEALTHY = Gauge("whisk_healthy", "1 while the health check passes", ["stage"])
LAG = Gauge("whisk_lag_records", "Records that all the workers of a stage have yet to finish", ["stage"])
DEAD_LETTERS_SENT = Counter("whisk_dead_letters", "Records and rows sent to the dead-letter topic")
FAILED_TICKS = Counter("whisk_failed_ticks", "Times that a stream's themes could not be updated")
RESTORES = Counter("whisk_restores", "Times that a partition's state was read back", ["stage"])


class Monitor:
    def __init__(self, connection: Connection, stage: str) -> None:
        self._connection = connection
        self._stage = stage
        self._inputs: Sequence[str] = ()
        self._beat_due: float | None = None
        self._closed = threading.Event()
        self.watching = False
        self.broker_problem: str | None = None

    def beat(self, next_within: float = SILENT_SECONDS) -> None:
        """The service's loop is turning."""
        self._beat_due = time.monotonic() + next_within

    def problem(self) -> str | None:
        if self._beat_due is None:
            return "starting"
        if time.monotonic() > self._beat_due:
            return f"no progress for {SILENT_SECONDS} s"
        return self.broker_problem

    def listen(self, host: str, port: int | None) -> None:
        """With no port given, a busy default gives way to a free one."""
        monitor = self
        HEALTHY.labels(self._stage).set_function(lambda: self.problem() is None)

        class Handler(BaseHTTPRequestHandler):
            timeout = 10

            def do_GET(self) -> None:
                status, kind, body = monitor._answer(self.path.partition("?")[0])
                self.send_response(status)
                self.send_header("Content-Type", kind)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_: Any) -> None:
                pass

        for each in (DEFAULT_PORTS[self._stage], 0) if port is None else (port,):
            try:
                server = ThreadingHTTPServer((host, each), Handler)
                break
            except (OSError, OverflowError) as error:
                if port is not None or getattr(error, "errno", None) != errno.EADDRINUSE:
                    raise WhiskError(f"cannot serve metrics on {host}:{each}: {error}") from None
        threading.Thread(target=server.serve_forever, args=(60,), name="whisk-metrics", daemon=True).start()
        log.info("%s: metrics and health at http://%s:%d/metrics and /healthz", self._stage, host, server.server_port)

    def _answer(self, path: str) -> tuple[int, str, bytes]:
        if path == "/metrics":
            return 200, CONTENT_TYPE_LATEST, generate_latest()
        if path != "/healthz":
            return 404, "text/plain", b"try /metrics or /healthz\n"
        problem = self.problem()
        return 503 if problem else 200, "text/plain; charset=utf-8", f"{problem or 'ok'}\n".encode()

    def watch_broker(self, inputs: Sequence[str] = ()) -> None:
        """From now on, report a lost broker and the lag of this stage's group on these topics."""
        self._inputs, self.watching = inputs, True
        threading.Thread(target=self._watch, name="whisk-monitor", daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def _watch(self) -> None:
        while not self._closed.is_set():
            try:
                with closing(open_admin(self._connection, 5)) as admin:
                    while not self._closed.is_set():
                        self._look(admin)
                        self._note(None)
                        self._closed.wait(LOOK_SECONDS)
            except (KafkaError, WhiskError) as error:
                self._note(f"cannot reach Kafka at {self._connection.kafka} ({type(error).__name__})")
                self._closed.wait(1)

    def _look(self, admin: KafkaAdminClient) -> None:
        partitions = [each for topic in describe(admin, self._inputs).values() for each in topic.all_partitions()]
        if not partitions:
            return
        group = self._connection.named(self._stage)
        try:
            done = admin.list_group_offsets(group)[group]
            first, last = (
                admin.list_partition_offsets(dict.fromkeys(partitions, end))
                for end in (OffsetSpec.EARLIEST, OffsetSpec.LATEST)
            )
        except KafkaError:  # The broker answered just now, so this is a leader on the move.
            return
        reached = {each: max(first[each].offset, done[each].offset if each in done else 0) for each in partitions}
        LAG.labels(self._stage).set(sum(max(0, last[each].offset - reached[each]) for each in partitions))

    def _note(self, problem: str | None) -> None:
        if problem and not self.broker_problem:
            log.warning("%s: %s; retrying", self._stage, problem)
        elif self.broker_problem and not problem:
            log.info("%s: Kafka is back", self._stage)
        self.broker_problem = problem
