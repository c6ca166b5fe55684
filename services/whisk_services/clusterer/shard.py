"""The streams of one partition: the core's clusterer, its clock, and what waits for the next commit."""

import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from whisk_core.cluster.clusterer import Clusterer
from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Drop, Remove, Steer, Tick
from whisk_schemas.settings import Settings
from whisk_schemas.stages import Job, Prepared
from whisk_schemas.transport import Batch, Change, Counted
from whisk_services.clusterer import marks
from whisk_services.clusterer.backlog import Backlog
from whisk_services.clusterer.outputs import change_of, placements_of
from whisk_services.kafka.monitor import FAILED_TICKS
from whisk_services.kafka.records import Sender, since_of
from whisk_services.kafka.shards import SpoiltShardError
from whisk_services.kafka.state_log import Key
from whisk_services.kafka.topics import ASSIGNMENTS, CHANGES, JOBS, RESULTS
from whisk_services.metrics import STAGE_SECONDS, TEXTS_IN, TEXTS_OUT, TEXTS_REJECTED

log = logging.getLogger(__name__)

STAGE = "clusterer"
ROUND_SECONDS = 0.25  # with many streams to tick, input waits no longer than this
REST_SECONDS = 120
BACKLOG_FACTOR = 10  # ticks come this much less often during a backlog


@dataclass(frozen=True)
class Worker:
    """What a worker's shards share, and what outlives them."""

    settings: Settings
    tick_seconds: float
    backlog: Backlog = field(default_factory=Backlog)
    resting: dict[str, float] = field(default_factory=dict)  # when each stream whose tick failed may have another


class ClustererShard:
    def __init__(self, worker: Worker, pieces: Mapping[Key, bytes]) -> None:
        self._worker = worker
        self._marks = marks.Marks(pieces)
        own = {key: value for key, value in pieces.items() if key[1] != marks.PIECE}
        self._clusterer = Clusterer(worker.settings, own)
        self._waiting = dict.fromkeys(self._clusterer.stale(), time.time())  # by stream: when its oldest news came
        self._round: list[str] = []
        self._round_ended = self._idle_until = 0.0
        self._changes: list[Change] = []
        self._placements: list[tuple[str, bytes]] = []
        self._counted: list[tuple[Counted, float]] = []
        self._jobs: dict[tuple[str, int], Job] = {}
        self._refused: list[tuple[str, str, Any]] = []

    def take(self, batch: Batch, message: Any) -> None:
        record = self._marks.unseen(batch, self._worker.settings)
        if record is None:
            return
        since = since_of(message)
        if not self._waiting:
            self._idle_until = time.monotonic()
        self._waiting.setdefault(batch.stream, since)
        try:
            self._tick(record) if isinstance(record, Tick) else self._apply(record)
        except WhiskError as error:
            if not isinstance(record, Steer):  # Refused steering alone is known to have changed nothing.
                raise
            self._refused.append((batch.stream, str(error), message))
        self._worker.backlog.took(len(record.batch.texts) if isinstance(record, Prepared) else 0, time.time() - since)

    def has_news(self) -> bool:
        if self._worker.tick_seconds and self._waiting and not self._round and self._round_is_due():
            self._round = list(self._waiting)[::-1]
        started = time.monotonic()
        while self._round and time.monotonic() < started + ROUND_SECONDS:
            self._tick(Tick(self._round.pop(), now=time.time()))
            self._round_ended = time.monotonic()
        return bool(self._counted)

    def _round_is_due(self) -> bool:
        now, pause = time.monotonic(), self._worker.tick_seconds
        if self._worker.backlog:
            return now - max(self._round_ended, self._idle_until) >= BACKLOG_FACTOR * pause
        return now - self._round_ended >= pause

    def _tick(self, tick: Tick) -> None:
        """A stream whose tick fails must not hold up the others. Its texts are still counted, and show later."""
        if time.monotonic() < self._worker.resting.get(tick.stream, 0):
            return
        try:
            self._apply(tick)
        except BaseException as error:  # A panic in a native library is no Exception.
            log.exception("%s: could not update %r; trying again in %d s", STAGE, tick.stream, REST_SECONDS)
            self._worker.resting[tick.stream] = time.monotonic() + REST_SECONDS
            FAILED_TICKS.inc()
            raise SpoiltShardError(tick.stream) from error

    def _apply(self, record: Prepared | Remove | Drop | Steer | Tick) -> None:
        with STAGE_SECONDS.labels("tick" if isinstance(record, Tick) else STAGE).time():
            outcome = self._clusterer.apply(record)
        change = change_of(record, outcome, self._clusterer)
        if change.texts or len(change.removed) or change.tick:
            self._changes.append(change)
        self._placements += ((change.stream, each) for each in placements_of(change, self._clusterer))
        self._jobs.update(((job.stream, job.theme), job) for job in outcome.jobs)
        if isinstance(record, Tick | Drop):
            since = self._waiting.pop(record.stream, time.time())
            if outcome.themes:
                self._counted.append((Counted(outcome.themes, outcome.events), since))
        if isinstance(record, Prepared):
            TEXTS_IN.labels(STAGE).inc(len(record.batch.texts) + len(record.batch.rejected))
            TEXTS_OUT.labels(STAGE).inc(len(change.texts))
            TEXTS_REJECTED.labels(STAGE).inc(len(record.batch.rejected))

    def write(self, sender: Sender) -> Mapping[Key, bytes | None]:
        for change in self._changes:
            sender.send(CHANGES, change.stream, change)
        for stream, placements in self._placements:
            sender.publish(ASSIGNMENTS, stream, placements)
        for counted, since in self._counted:
            sender.send(RESULTS, counted.themes.stream, counted, since=since)
        for job in self._jobs.values():
            sender.send(JOBS, job.stream, job, theme=job.theme)
        for stream, detail, message in self._refused:
            log.warning("%s: refused steering of %r: %s", STAGE, stream, detail)
            sender.dead_letter(STAGE, stream, "bad steering", detail, message)
        self._changes, self._placements, self._counted, self._jobs, self._refused = [], [], [], {}, []
        return self._clusterer.changed_pieces() | self._marks.changed_pieces()

    def close(self) -> None:
        pass
