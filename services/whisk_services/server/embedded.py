"""The backend of `whisk serve`: one thread that owns the engine, commits requests in groups and sends the ticks."""

import asyncio
import logging
import queue
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

from msgspec.structs import replace

from whisk_core.engine import Engine
from whisk_core.preprocess import preprocess
from whisk_schemas.inputs import Drop, Remove, Steer, Text, Texts, Tick
from whisk_schemas.settings import Settings
from whisk_schemas.stages import Prepared
from whisk_services import metrics
from whisk_services.server.backend import Added, UnavailableError
from whisk_services.server.journal import Journal
from whisk_services.server.pace import Pace
from whisk_services.server.requests import Request, bundles, is_small
from whisk_services.store import StorageError, Store

GROUP_TEXTS = 16_384
ROUND_SECONDS = 0.25  # With many stale streams, requests wait for no longer a run of ticks than this.
RETRY_SECONDS = 2
SETTLE_SECONDS = 10

log = logging.getLogger(__name__)


@dataclass
class Stale:
    """A stream whose summary is behind."""

    since: float
    ticked: Future[None] = field(default_factory=Future)
    not_before: float = 0


def rehearse(settings: Settings) -> None:
    """Fail now, and not at the first text, if the settings need a model that is not there."""
    engine = Engine(settings)
    engine.apply(Texts("trial", [Text("The night bus is always late.")] * 3))
    engine.apply(Tick("trial"))


class Embedded:
    immediate = True

    def __init__(self, store: Store, settings: Settings) -> None:
        self.settings = settings
        self._store = store
        self._journal = Journal(store, settings)
        self._preprocessors = ThreadPoolExecutor(2, "whisk-preprocess")
        self._requests: queue.SimpleQueue[Request | None] = queue.SimpleQueue()
        self._stale = {stream: Stale(time.monotonic()) for stream in self._journal.engine.clusterer.stale()}
        self._stopping = False
        self._problem: str | None = None
        self._pace = Pace()
        self._thread = threading.Thread(target=self._run, name="whisk-engine", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._preprocessors.shutdown(cancel_futures=True)
        self._requests.put(None)
        self._thread.join()

    def problem(self) -> str | None:
        if not self._thread.is_alive():
            return "the engine has stopped"
        failing = any(stale.not_before for stale in list(self._stale.values()))
        return self._problem or ("a summary cannot be brought up to date; the log says why" if failing else None)

    async def add(self, batches: Sequence[Texts]) -> Added:
        arrived = time.monotonic()
        batches = [replace(batch, received=time.time()) for batch in batches]
        if is_small(batches):
            request = Request(batches[0].stream, batches[0], arrived)
        else:
            prepared = await asyncio.wrap_future(self._preprocessors.submit(self._prepare, batches))
            request = Request(batches[0].stream, prepared, arrived)
        added = await self._submit(request)
        metrics.TEXTS_IN.labels("serve").inc(added.accepted + added.rejected)
        metrics.TEXTS_OUT.labels("serve").inc(added.accepted - added.redelivered)
        metrics.TEXTS_REJECTED.labels("serve").inc(added.rejected)
        return added

    def _prepare(self, batches: Sequence[Texts]) -> list[Prepared]:
        with metrics.STAGE_SECONDS.labels("preprocessor").time():
            return [preprocess(batch, self.settings) for batch in batches]

    async def change(self, record: Remove | Drop | Steer) -> None:
        await self._submit(Request(record.stream, [record], time.monotonic()))

    async def _submit(self, request: Request) -> Added:
        if not self._thread.is_alive():
            raise UnavailableError("the engine has stopped")
        self._requests.put(request)
        return await asyncio.wrap_future(request.answer)

    async def settle(self, stream: str) -> None:
        if (stale := self._stale.get(stream)) and not stale.not_before:
            await asyncio.wait([asyncio.wrap_future(stale.ticked)], timeout=SETTLE_SECONDS)

    def _run(self) -> None:
        while not self._stopping:
            if group := self._take_group():
                started = time.monotonic()
                self._commit_requests(group)
                self._pace.committed(started, time.monotonic(), sum(request.texts for request in group))
            if self._seconds_to_round() == 0:
                self._tick_round()
            if self._problem and not group and self._store.has_room():
                self._disk_works()

    def _take_group(self) -> list[Request]:
        """Whatever arrived during the last commit shares the next one."""
        group: list[Request] = []
        texts = 0
        with suppress(queue.Empty):
            request = self._requests.get(timeout=self._seconds_to_round())
            while request is not None:
                if request.answer.set_running_or_notify_cancel():
                    group.append(request)
                    texts += request.texts
                if texts >= GROUP_TEXTS:
                    return group
                request = self._requests.get_nowait()
            self._stopping = True
        return group

    def _commit_requests(self, group: list[Request]) -> None:
        try:
            bundled = bundles(group, self.settings)
            answers, ticked = self._journal.commit([bundle.changes for bundle in bundled], [])
        except Exception as error:
            if len(group) > 1 and not isinstance(error, StorageError):  # Fail only the request that is at fault.
                for request in group:
                    self._commit_requests([request])
                return
            self._note(error)
            for request in group:
                request.answer.set_exception(error)
            return
        self._disk_works()
        for bundle in bundled:
            first = bundle.requests[0]
            if isinstance(bundle.changes[0], Drop):
                self._caught_up(first.stream)
            else:
                self._stale.setdefault(first.stream, Stale(first.arrived))
        for stream in ticked:
            self._caught_up(stream)
        for bundle, answer in zip(bundled, answers, strict=True):
            bundle.answer(answer)

    def _seconds_to_round(self) -> float | None:
        if not self._stale:
            return RETRY_SECONDS if self._problem else None
        due = max(self._pace.due(), min(stale.not_before for stale in self._stale.values()))
        return max(0, due - time.monotonic())

    def _tick_round(self) -> None:
        started = time.monotonic()
        tried: list[str] = []

        def longest_waiting() -> Iterator[str]:
            for stream, stale in self._stale.items():
                if stale.not_before <= started:
                    tried.append(stream)
                    yield stream
                    if time.monotonic() > started + ROUND_SECONDS:
                        return

        try:
            _, ticked = self._journal.commit([], longest_waiting())
        except Exception as error:
            self._note(error)
            if not isinstance(error, StorageError):
                log.exception("could not bring a summary up to date")
            for stream in list(self._stale) if isinstance(error, StorageError) or not tried else tried[-1:]:
                failed = self._stale[stream]
                wait = min(max(RETRY_SECONDS, started - failed.since), 30 * RETRY_SECONDS)
                self._stale[stream] = Stale(failed.since, not_before=time.monotonic() + wait)
                failed.ticked.set_result(None)
        else:
            self._disk_works()
            for stream in ticked:
                self._caught_up(stream)
        self._pace.ticked(started, time.monotonic())

    def _caught_up(self, stream: str) -> None:
        if stale := self._stale.pop(stream, None):
            metrics.SUMMARY_DELAY.observe(time.monotonic() - stale.since)
            stale.ticked.set_result(None)

    def _disk_works(self) -> None:
        if self._problem:
            log.info("the data folder can be written again")
            for stale in self._stale.values():
                stale.not_before = 0
            self._problem = None

    def _note(self, error: Exception) -> None:
        if isinstance(error, StorageError) and self._problem is None:
            log.error("%s", error)
            self._problem = str(error)
