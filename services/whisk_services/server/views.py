"""The routes that read: streams, summaries, exports, texts and fields."""

import asyncio
import io
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar
from urllib.parse import quote

import numpy as np
from aiohttp import web

from whisk_core.breakdown import field_value
from whisk_core.query import answer
from whisk_schemas.errors import WhiskError
from whisk_schemas.stages import UNTHEMED, Excerpt
from whisk_schemas.summary import Summary
from whisk_services.reports import write_report
from whisk_services.server import limits
from whisk_services.server.backend import Backend
from whisk_services.server.breakdowns import Breakdowns
from whisk_services.server.limits import Allowance, Limits
from whisk_services.server.messages import Field, Fields, ShownText, Streams, TextPage, reply
from whisk_services.server.parameters import stream_of, switch, whole_number
from whisk_services.store import KeptText, Reader, Snapshot, Store
from whisk_services.store.layout import LAST_SEQ

LISTED_FIELDS = 200
FIELD_SAMPLE = 1000
SEARCH_BATCH = 2048
EXPORTS = {
    "text": ("text/plain", "txt"),
    "json": ("application/json", "json"),
    "markdown": ("text/markdown", "md"),
    "html": ("text/html", "html"),
    "csv": ("text/csv", "csv"),
}
T = TypeVar("T")


class Views:
    def __init__(self, store: Store, backend: Backend, limits: Limits) -> None:
        self._store = store
        self._backend = backend
        self._breakdowns = Breakdowns()
        self._scanners = ThreadPoolExecutor(3, "whisk-scan")
        self._scans = Allowance(
            limits.scans, "too many searches, queries and breakdowns are waiting; try again shortly"
        )

    async def close(self, _: web.Application) -> None:
        self._scanners.shutdown(wait=False, cancel_futures=True)

    async def _scan(self, work: Callable[[], T]) -> T:
        """Work that grows with a stream has its own threads, so that quick answers never wait for it."""
        with self._scans.take():
            return await asyncio.wrap_future(self._scanners.submit(work))

    async def streams(self, _: web.Request) -> web.Response:
        return reply(Streams(await self._store.ask(Reader.streams)))

    async def summary(self, request: web.Request) -> web.Response:
        return reply(await self._summary(request))

    async def _summary(self, request: web.Request) -> Summary:
        stream = stream_of(request)
        query = request.query.get("query", "").strip()
        if len(query) > limits.MAX_QUERY_CHARACTERS:
            raise WhiskError(f"a query has at most {limits.MAX_QUERY_CHARACTERS} characters")
        if len(asked := request.query.getall("by", [])) > limits.MAX_BREAKDOWNS:
            raise WhiskError(f"ask for at most {limits.MAX_BREAKDOWNS} breakdowns at once")
        if switch(request, "fresh", True):
            await self._backend.settle(stream)
        summary = await self._store.ask(lambda reader: reader.summary(stream))
        fields = [field for field in asked or self._backend.settings.quote_options.by if field]
        return await self._scan(lambda: self._refine(stream, query, fields)) if query or fields else summary

    def _refine(self, stream: str, query: str, fields: Sequence[str]) -> Summary:
        snapshot = Snapshot(self._store, stream)
        summary = self._breakdowns.add(snapshot.summary, snapshot, fields)
        if not query:
            return summary
        excerpts = ((Excerpt(seq, source), theme) for seq, source, theme in snapshot)
        return answer(summary, query, excerpts, self._backend.settings, snapshot.rejected_quotes)

    async def export(self, request: web.Request) -> web.Response:
        format = request.query.get("format", "json")
        if format not in EXPORTS:
            raise WhiskError(f"there is no format {format[:40]!r}; choose from {', '.join(EXPORTS)}")
        summary = await self._summary(request)
        content_type, ending = EXPORTS[format]
        name = quote(f"{summary.stream}.{ending}", safe="")
        return web.Response(
            text=await asyncio.to_thread(self._report, summary, format),
            content_type=content_type,
            headers={"Content-Disposition": f"attachment; filename*=UTF-8''{name}"},
        )

    def _report(self, summary: Summary, format: str) -> str:
        quotes = summary.all_quotes()
        with self._store.read() as reader:
            found = reader.find(summary.stream, (each.id for each in quotes)) if format == "html" else {}
        out = io.StringIO()
        write_report([summary], format, out, {(summary.stream, key): kept.source.text for key, kept in found.items()})
        return out.getvalue()

    async def text(self, request: web.Request) -> web.Response:
        stream, text_id = stream_of(request), request.match_info["id"]
        return reply(_shown(await self._store.ask(lambda reader: reader.text(stream, text_id))))

    async def texts(self, request: web.Request) -> web.Response:
        stream, query = stream_of(request), request.query
        limit = whole_number("limit", query.get("limit", "50"), 1, limits.MAX_PAGE_TEXTS)
        cursor = whole_number("cursor", query.get("cursor") or str(LAST_SEQ), 0, LAST_SEQ)
        words = query.get("search", "").split()
        if len(words) > limits.MAX_SEARCH_WORDS or sum(map(len, words)) > limits.MAX_QUERY_CHARACTERS:
            raise WhiskError(
                f"a search has at most {limits.MAX_SEARCH_WORDS} words and {limits.MAX_QUERY_CHARACTERS} characters"
            )

        def page() -> TextPage:
            with self._store.read() as reader:
                members = _members(reader, stream, query.get("theme"), query.getall("id", []))
            older = members[: np.searchsorted(members, cursor)][::-1]
            seqs = self._search(stream, older, words, limit + 1) if words else older[: limit + 1]
            with self._store.read() as reader:
                texts = [_shown(kept) for kept in reversed(reader.texts(stream, seqs[:limit]))]
            return TextPage(texts, None if words else len(members), str(seqs[limit - 1]) if len(seqs) > limit else None)

        return reply(await (self._scan(page) if words else asyncio.to_thread(page)))

    def _search(self, stream: str, seqs: np.ndarray, words: list[str], wanted: int) -> np.ndarray:
        found: list[int] = []
        for start in range(0, len(seqs), SEARCH_BATCH):
            with self._store.read() as reader:
                found += reader.matching(stream, seqs[start : start + SEARCH_BATCH], words)[::-1]
            if len(found) >= wanted:
                break
        return np.array(found, np.int64)

    async def fields(self, request: web.Request) -> web.Response:
        stream = stream_of(request)
        return reply(await self._store.ask(lambda reader: _fields(reader, stream)))


def _members(reader: Reader, stream: str, theme: str | None, ids: list[str]) -> np.ndarray:
    reader.require(stream)
    number = UNTHEMED if theme == "none" else None
    if theme and theme != "none":
        number = reader.theme(stream, whole_number("theme", theme, 0, LAST_SEQ))
    if not ids:
        return reader.members(stream, number)
    return np.array([kept.seq for kept in reader.find(stream, ids).values() if number in (None, kept.theme)], np.int64)


def _fields(reader: Reader, stream: str) -> Fields:
    reader.require(stream)
    seqs = reader.members(stream)
    sample = reader.texts(stream, seqs[:: len(seqs) // FIELD_SAMPLE + 1])
    return Fields(
        [
            Field(name, count, len({field_value(kept.source, name) for kept in sample} - {None}))
            for name, count in reader.fields(stream, LISTED_FIELDS)
        ]
    )


def _shown(kept: KeptText) -> ShownText:
    source, theme = kept.source, kept.theme if kept.theme >= 0 else None
    return ShownText(
        source.text, source.id, theme, source.author, source.time, source.score, source.parent, source.meta
    )
