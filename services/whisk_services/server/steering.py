"""From a person's request to a steering record. A quote's words come from the store, never from the request."""

from whisk_core.quotes.spans import quote_of
from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Steer
from whisk_schemas.stages import Excerpt
from whisk_schemas.summary import Quote
from whisk_services.server.messages import Span, Steering
from whisk_services.store import Reader


def checked_steer(reader: Reader, stream: str, steering: Steering) -> Steer:
    action, theme = steering.action, reader.theme(stream, steering.theme)
    if action == "rename":
        return Steer(stream, action, theme, label=" ".join((steering.label or "").split()) or None)
    if action == "merge":
        if steering.into is None:
            raise WhiskError("merge needs `into`, the id of the theme that survives")
        if (into := reader.theme(stream, steering.into)) == theme:
            raise WhiskError("a theme cannot be merged into itself")
        return Steer(stream, action, theme, into=into)
    if action in ("hide", "show"):
        return Steer(stream, action, theme)
    if steering.quote is None:
        raise WhiskError(f"{action} needs `quote`, with its id, start and end")
    return Steer(stream, action, theme, quote=_quote(reader, stream, theme, steering.quote))


def _quote(reader: Reader, stream: str, theme: int, span: Span) -> Quote:
    summary = reader.summary(stream)
    for shown in (*(quote for each in summary.themes for quote in each.quotes), *summary.summary):
        if (shown.theme, shown.id, shown.start, shown.end) == (theme, span.id, span.start, span.end):
            return shown
    kept = reader.text(stream, span.id)
    if kept.theme != theme:
        raise WhiskError(f"text {span.id!r} is not in theme {theme}")
    if not span.start < span.end <= len(kept.source.text):
        raise WhiskError(f"text {span.id!r} has no span {span.start}:{span.end}; its length is {len(kept.source.text)}")
    return quote_of(Excerpt(kept.seq, kept.source), span.start, span.end, theme)
