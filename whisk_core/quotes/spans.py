"""Quotes as positions in their sources, and word budgets."""

from collections.abc import Iterable

from whisk_schemas.stages import Excerpt
from whisk_schemas.summary import Quote


def quote_of(excerpt: Excerpt, start: int, end: int, theme: int | None) -> Quote:
    """Quote `[start:end]` of an excerpt. The quote's own offsets count from the start of the whole text."""
    source = excerpt.source
    return Quote(
        text=source.text[start:end],
        id=source.id or "",
        start=excerpt.start + int(start),
        end=excerpt.start + int(end),
        theme=None if theme is None or theme < 0 else theme,
        copies=excerpt.copies,
        author=source.author,
        time=source.time,
        meta=source.meta,
    )


def word_count(text: str) -> int:
    return len(text.split())


def wording(text: str) -> str:
    """What two quotes share when a reader would call them the same: their letters and digits, in any case."""
    return "".join(filter(str.isalnum, text.casefold())) or text


def within_budget(quotes: Iterable[Quote], words: int) -> list[Quote]:
    """The quotes, in order, leaving out each one that would take the total past `words`."""
    kept = []
    for quote in quotes:
        length = word_count(quote.text)
        if length <= words:
            kept.append(quote)
            words -= length
    return kept
