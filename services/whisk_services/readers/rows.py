"""Rows of any format, held as columns, turned into batches of texts."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, repeat
from typing import Any

from whisk_schemas.inputs import DEFAULT_STREAM, Rejection, Text, Texts
from whisk_services.readers import markup, times, values
from whisk_services.readers.batches import even_batches
from whisk_services.readers.layout import Columns, Layout, choose_layout
from whisk_services.readers.limits import MAX_META_CHARACTERS, MAX_META_FIELDS, MAX_STREAM_CHARACTERS
from whisk_services.readers.notes import note
from whisk_services.readers.options import ReadOptions
from whisk_services.readers.values import Column

log = logging.getLogger(__name__)


class RowReader:
    """Keeps the choices made on a file's first rows for the rest of it.

    Native rows are taken at their word. In other rows `NA` is a missing value, and `7.0` may be the id 7.
    """

    def __init__(self, source: str, options: ReadOptions, *, native: bool = False, layout: Layout | None = None):
        self.source = source
        self.options = options
        self.native = native
        self.layout = layout
        self._html: dict[str, bool] = {}
        self._date_order: str | None = options.date_order
        self._warned_of_dates = False
        self.last_stream: str | None = None

    def batches(self, columns: Columns, rejected: Sequence[Rejection] = ()) -> Iterator[Texts]:
        """Unusable rows are counted in the stream of the last usable one."""
        batches = list(self._read(columns)) if any(map(len, columns.values())) else []
        if rejected:
            stream = self.last_stream or self.options.fallback_stream
            batches.append(Texts(stream, [], list(rejected)))
        return iter(batches)

    def _read(self, columns: Columns) -> Iterator[Texts]:
        if self.layout is None:
            self.layout = choose_layout(self.source, columns, self.options)
            note(self.source, self.layout.describe())
        layout, size = self.layout, max(map(len, columns.values()))
        cells = {role: self._cells(columns[name]) for role, name in layout.roles.items() if name in columns}
        used = {*layout.texts, *layout.roles.values()}
        extras = {name: self._cells(columns[name]) for name in columns if name not in used}
        names = values.names if self.native else values.typed_names
        fields = {role: names(column) for role, column in cells.items() if role not in ("time", "score")}
        if "time" in cells:
            fields["time"] = self._times(cells["time"] if self.native else times.without_serials(cells["time"]))
        if "score" in cells:
            fields["score"] = values.numbers(cells["score"])
        for role in ("time", "score"):
            if role in fields and None in fields[role]:  # what cannot be read is still kept
                pairs = zip(cells[role], fields[role], strict=True)
                extras = {layout.roles[role]: [cell if value is None else None for cell, value in pairs]} | extras
        words = {name: self._words(name, columns.get(name) or [None] * size) for name in layout.texts}
        streams = None if self.options.stream else fields.get("stream")
        for name, column in words.items():
            rest = (fields.get(role) or repeat(None) for role in ("id", "author", "time", "score", "parent"))
            texts = list(map(Text, column, *rest, _metas(extras, size)))
            for stream, members in self._by_stream(texts, streams).items():
                if len(words) > 1:
                    stream = name if stream == DEFAULT_STREAM else f"{stream}: {name}"
                self.last_stream = stream = stream[:MAX_STREAM_CHARACTERS]
                yield from even_batches(stream, members)

    def _cells(self, column: Column) -> Column:
        return column if self.native else values.without_missing(column)

    def _words(self, name: str, column: Column) -> Column:
        if values.kinds(column) != {str}:
            column = [value if type(value) is str else values.name(value) or "" for value in column]
        if name not in self._html:
            guess = not self.native and name.lower() != "text" and self.options.markup is None
            self._html[name] = self.options.markup == "html" or (guess and markup.carries_html(column))
            if guess and self._html[name]:
                note(self.source, f"decoding the HTML in {name!r}; --markup none keeps it")
        return list(map(markup.from_html, column)) if self._html[name] else column

    def _times(self, column: Column) -> Column:
        unclear = next(filter(None, column), None)
        if self._date_order is None and times.needs_date_order(unclear):
            self._date_order = times.date_order(column)
            if self._date_order is None:
                if not self._warned_of_dates:
                    advice = "times are left unset; choose with --date-order day-first or month-first"
                    log.warning("%s: dates such as %r can be read two ways, so %s", self.source, unclear, advice)
                self._warned_of_dates = True
                return [None] * len(column)
        return times.times(column, self._date_order)

    def _by_stream(self, texts: list[Text], streams: Column | None) -> dict[str, list[Text]]:
        fallback = self.options.fallback_stream
        if streams is None or streams.count(streams[0]) == len(streams):
            return {(streams and streams[0]) or fallback: texts}
        groups = defaultdict(list)
        for stream, text in zip(streams, texts, strict=True):
            groups[stream or fallback].append(text)
        return groups


def _metas(extras: Columns, size: int) -> Iterable[dict[str, Any] | None]:
    if not extras:
        return repeat(None)
    metas: list[dict[str, Any]] = [{} for _ in range(size)]
    for name, column in extras.items():
        key = name[:MAX_META_CHARACTERS]
        for meta, value in zip(metas, values.meta_values(column), strict=True):
            if value is not None:
                meta[key] = value
    if len(extras) > MAX_META_FIELDS:
        metas = [dict(islice(meta.items(), MAX_META_FIELDS)) for meta in metas]
    return [meta or None for meta in metas]
