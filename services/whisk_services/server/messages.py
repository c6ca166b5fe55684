"""The JSON of requests and answers, beside the summary's own. The OpenAPI schemas are made from these."""

from typing import Annotated, Any, Literal

import msgspec
from aiohttp import web
from msgspec import Meta

from whisk_services.store.reading import StreamOverview

MAX_LABEL_CHARACTERS = 200


class NewText(msgspec.Struct):
    """Any other field is kept as metadata."""

    text: str
    id: str | int | None = None
    author: str | None = None
    time: float | str | None = None
    score: float | None = None
    parent: str | int | None = None


class ShownText(msgspec.Struct, omit_defaults=True):
    text: str
    id: str | None
    theme: int | None
    author: str | None = None
    time: float | None = None
    score: float | None = None
    parent: str | None = None
    meta: dict[str, Any] | None = None


class TextPage(msgspec.Struct):
    """`total` is null for a search, which stops when the page is full. `next` is null on the last page."""

    texts: list[ShownText]
    total: int | None
    next: str | None


class Streams(msgspec.Struct):
    streams: list[StreamOverview]


class Field(msgspec.Struct):
    """`count` texts have the field, and it has `distinct` values in a sample of up to 1,000 texts."""

    name: str
    count: int
    distinct: int


class Fields(msgspec.Struct):
    fields: list[Field]


class Span(msgspec.Struct):
    """`[start:end]` of the text `id`, in code points."""

    id: str
    start: Annotated[int, Meta(ge=0)]
    end: Annotated[int, Meta(ge=1)]


class Steering(msgspec.Struct, forbid_unknown_fields=True):
    action: Literal["rename", "merge", "hide", "show", "pin", "unpin", "reject"]
    theme: int
    label: Annotated[str, Meta(min_length=1, max_length=MAX_LABEL_CHARACTERS)] | None = None
    into: int | None = None
    quote: Span | None = None


class Done(msgspec.Struct):
    ok: bool = True


class Failure(msgspec.Struct):
    error: str


ALL = (NewText, TextPage, Streams, Fields, Steering, Done, Failure)


def reply(message: object, status: int = 200, headers: dict[str, str] | None = None) -> web.Response:
    body = msgspec.json.encode(message) + b"\n"
    return web.Response(body=body, status=status, headers=headers, content_type="application/json")
