"""What a stream can be told: add texts, remove texts, steer, tick."""

from typing import Any, Literal

import msgspec

from whisk_schemas.summary import Quote
from whisk_schemas.wire import Record

DEFAULT_STREAM = "default"
MAX_TEXT_CHARACTERS = 1_000_000
MAX_ID_CHARACTERS = 2_000


class Text(msgspec.Struct, omit_defaults=True, gc=False):
    """One comment, review, utterance or page."""

    text: str
    id: str | None = None
    author: str | None = None
    time: float | None = None  # Unix seconds
    score: float | None = None
    parent: str | None = None
    meta: dict[str, Any] | None = None  # every other field; `position` is seconds into a recording


class Rejection(msgspec.Struct, frozen=True):
    """A row that could not be used."""

    reason: str  # one of a few fixed phrases, since counts are kept for each
    detail: str = ""  # for people: file, row and cause


class Texts(Record):
    """Texts to add to one stream, in order."""

    stream: str
    texts: list[Text]
    rejected: list[Rejection] = []
    replace: bool = False  # a text takes the place of the one with its id
    received: float | None = None  # a live shell's clock, for streams whose texts carry no time


class Remove(Record):
    stream: str
    ids: list[str]


class Drop(Record):
    """Remove a whole stream. Only its counters stay, so that versions and ids are never used twice."""

    stream: str


class Steer(Record):
    """A person's lasting decision about a theme."""

    stream: str
    action: Literal["rename", "merge", "hide", "show", "pin", "unpin", "reject"]
    theme: int
    label: str | None = None  # rename; None goes back to the found label
    into: int | None = None  # merge
    quote: Quote | None = None  # pin, unpin, reject


class Tick(Record):
    """Bring a stream's themes and quotes up to date."""

    stream: str
    now: float | None = None  # a live shell's clock: later dates do not move the window
