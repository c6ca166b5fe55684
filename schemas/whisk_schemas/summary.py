"""What users read. These records are public as JSON, so fields are only ever added."""

from typing import Any, Literal

import msgspec


class Quote(msgspec.Struct, omit_defaults=True):
    """`text` is `[start:end]` of the text `id`, in code points, unless `verbatim` is false."""

    text: str
    id: str
    start: int
    end: int
    theme: int | None
    copies: int
    verbatim: bool = True
    pinned: bool = False
    author: str | None = None
    time: float | None = None
    meta: dict[str, Any] | None = None  # the source text's other fields
    notes: dict[str, Any] | None = None  # what the method says of it: side, graph, sources


class Counts(msgspec.Struct):
    received: int = 0
    themed: int = 0
    unthemed: int = 0
    empty: int = 0
    redelivered: int = 0
    rejected: int = 0


class Timeline(msgspec.Struct):
    """The buckets of every theme's `trend`: Unix seconds, or arrival numbers where texts have no times."""

    axis: Literal["time", "order"]
    start: float
    step: float


class Theme(msgspec.Struct):
    id: int
    label: str
    count: int
    distinct: int
    mentions: int
    quotes: list[Quote]
    keywords: list[str] = []
    trend: list[int] = []
    new: bool = False
    rising: bool = False
    hidden: bool = False
    noise: bool = False  # the leftovers of a method that summarizes them too
    breakdown: dict[str, dict[str, int]] = {}  # field, value, count


class Summary(msgspec.Struct):
    stream: str
    query: str | None
    version: int
    counts: Counts
    themes: list[Theme]
    summary: list[Quote]
    unthemed: list[Quote] = []  # a few of the texts that fit no theme
    rejections: dict[str, int] = {}  # reason, count
    timeline: Timeline | None = None
    merged: dict[int, int] = {}  # the id of a merged theme leads to its survivor
    format: int = 1

    def all_quotes(self) -> list[Quote]:
        """The overall quotes, then the unthemed ones, then each theme's."""
        return [*self.summary, *self.unthemed, *(quote for theme in self.themes for quote in theme.quotes)]


class Event(msgspec.Struct):
    """A change to a theme. `number` counts a stream's events from 1."""

    stream: str
    number: int
    version: int
    kind: Literal["born", "surging", "merged", "split", "faded"]
    theme: int
    count: int
    other: int | None = None  # merged: the survivor; split: the theme that `theme` came out of
    label: str = ""  # filled in where quotes are known
    format: int = 1
