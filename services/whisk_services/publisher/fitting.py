"""Shortening a summary that is too large for one Kafka record."""

from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from whisk_schemas.summary import Quote, Summary


def shortened(summary: Summary, limit: int) -> bytes:
    """JSON of at most `limit` bytes with `"truncated": true`. Counts go last."""
    for each in _ever_shorter(summary):
        content = msgspec.json.encode(each)[:-1] + b',"truncated":true}'
        if len(content) <= limit:
            break
    return content


def _ever_shorter(summary: Summary) -> Iterator[Summary]:
    themes = [replace(theme, quotes=_bare(theme.quotes)) for theme in summary.themes]
    summary = replace(summary, themes=themes, summary=_bare(summary.summary), unthemed=[])
    yield summary
    while any(theme.quotes for theme in summary.themes) or summary.summary:
        themes = [replace(theme, quotes=theme.quotes[: len(theme.quotes) // 2]) for theme in summary.themes]
        summary = replace(summary, themes=themes, summary=summary.summary[: len(summary.summary) // 2])
        yield summary
    themes = [replace(theme, label=theme.label[:200], keywords=[], trend=[], breakdown={}) for theme in summary.themes]
    while themes:
        yield replace(summary, themes=themes, merged={}, timeline=None)
        themes = themes[: len(themes) * 3 // 4]
    yield replace(summary, themes=[], merged={}, timeline=None, rejections={})


def _bare(quotes: list[Quote]) -> list[Quote]:
    return [replace(quote, author=None, meta=None, notes=None) for quote in quotes]
