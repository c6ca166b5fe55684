"""One run of the embedded engine over an input, and everything that can be asked of it afterwards."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import BinaryIO

import msgspec

from whisk_core.engine import Engine
from whisk_core.kept import Batch, full_summaries, kept_texts
from whisk_schemas.inputs import DEFAULT_STREAM, Texts, Tick
from whisk_schemas.settings import Settings
from whisk_schemas.stages import Assignments, Excerpt, Prepared
from whisk_schemas.summary import Event, Summary
from whisk_services.forked import in_processes
from whisk_services.spool import Spool

log = logging.getLogger(__name__)
_REJECTIONS_SHOWN = 10
_LINES_AT_ONCE = 65_536


class _Assignment(msgspec.Struct, gc=False):
    stream: str
    id: str
    theme: int | None


class FileRun:
    def __init__(self, settings: Settings, queries: Sequence[str] = (), keep_texts: bool = False) -> None:
        self.engine = Engine(settings)
        self._queries = queries
        self._spool = Spool() if keep_texts or queries or settings.quote_options.by else None
        self._rejections = 0
        self._final: dict[str, Assignments] = {}

    def add(self, prepared: Prepared) -> None:
        batch, receipt = prepared.batch, self.engine.apply(prepared).receipt
        if self._spool and receipt:
            self._spool.add(batch.stream, (receipt.seqs, batch.texts))
        for rejection in batch.rejected:
            self._rejections += bool(rejection.detail)
            if rejection.detail and self._rejections <= _REJECTIONS_SHOWN:
                log.warning("%s (counted as rejected)", rejection.detail)
            elif rejection.detail and self._rejections == _REJECTIONS_SHOWN + 1:
                log.warning("more rows were rejected; the report counts them by reason")

    def ensure_stream(self, name: str | None) -> None:
        """An input with no texts still gets its report."""
        if not self.engine.clusterer.streams():
            self.engine.apply(Texts(name or DEFAULT_STREAM, []))

    def tick(self, now: float | None = None) -> tuple[list[Summary], list[Event]]:
        """The summaries of the streams that have changed, and their events."""
        summaries, events = [], []
        for stream in self.engine.clusterer.stale():
            outcome = self.engine.apply(Tick(stream, now))
            self._spool = self._spool and self._spool.without(stream, outcome.removed)
            events += outcome.events
            summaries += self._summaries(stream)
        return summaries, events

    def finish(self) -> list[Summary]:
        """The only tick of an input that has ended. Streams share nothing, so many are spread over the cores."""
        streams = self.engine.clusterer.stale()
        if len(streams) == 1:  # which may be huge, so its assignments are made only if asked for
            return self.tick()[0]
        ends = in_processes(self._finish, streams)
        self._final = {assigned.stream: assigned for _, assigned in ends}
        return [summary for summaries, _ in ends for summary in summaries]

    def sources(self, summaries: Sequence[Summary]) -> dict[tuple[str, str], str]:
        """The whole of each quoted text, by stream and id."""
        quoted = {(summary.stream, quote.id) for summary in summaries for quote in summary.all_quotes()}
        return {
            (stream, excerpt.source.id or ""): excerpt.source.text
            for stream in dict.fromkeys(summary.stream for summary in summaries)
            for excerpt, _ in self._kept(stream)
            if (stream, excerpt.source.id) in quoted
        }

    def write_assignments(self, out: BinaryIO) -> None:
        clusterer, encoder = self.engine.clusterer, msgspec.json.Encoder()
        for stream in clusterer.streams():
            assigned = self._assignments(stream)
            for start in range(0, len(assigned.seqs), _LINES_AT_ONCE):
                part = slice(start, start + _LINES_AT_ONCE)
                rows = zip(clusterer.ids(stream, assigned.seqs[part]), assigned.themes[part].tolist(), strict=True)
                out.write(
                    encoder.encode_lines(
                        [_Assignment(stream, name, theme if theme >= 0 else None) for name, theme in rows]
                    )
                )

    def write_texts(self, out: BinaryIO) -> None:
        """The texts as they were read, in the native form, each with its theme."""
        for stream in self.engine.clusterer.streams():
            for excerpt, theme in self._kept(stream):
                row = msgspec.to_builtins(excerpt.source)
                own = {"stream": stream, "theme": theme if theme >= 0 else None}
                out.write(msgspec.json.encode((row.pop("meta", None) or {}) | row | own) + b"\n")

    def _finish(self, stream: str) -> tuple[list[Summary], Assignments]:
        self.engine.apply(Tick(stream))
        return self._summaries(stream), self.engine.clusterer.assignments(stream)

    def _summaries(self, stream: str) -> list[Summary]:
        return full_summaries(self.engine, stream, partial(self._batches, stream), self._queries)

    def _kept(self, stream: str) -> Iterator[tuple[Excerpt, int]]:
        return kept_texts(self.engine.clusterer, self._assignments(stream), self._batches(stream))

    def _assignments(self, stream: str) -> Assignments:
        """This process's engine has not seen a last tick that ran in another."""
        return self._final.get(stream) or self.engine.clusterer.assignments(stream)

    def _batches(self, stream: str) -> Iterable[Batch]:
        return self._spool.batches(stream) if self._spool else ()
