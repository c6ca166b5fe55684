"""Quotes as positions in their sources, and word budgets."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from whisk_schemas.stages import Excerpt
from whisk_schemas.summary import Quote

LEFTOVER_QUOTES = 8  # shown for the texts that fit no theme
SUMMARY_ONLY = "summary_only"  # in a candidate's payload: fit for the overall summary, but not to show its theme
_NOT_WORDS = re.compile(r"[\W_]+")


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
    return _NOT_WORDS.sub("", text.casefold()) or text


def among(quote: Quote, others: Iterable[Quote]) -> bool:
    """Whether one of the others has the same words, or is the same passage as it was shown when shortened."""
    words = wording(quote.text)
    return any((other.id, other.end) == (quote.id, quote.end) or wording(other.text) == words for other in others)


def within_budget(quotes: Iterable[Quote], words: int) -> list[Quote]:
    """The quotes, in order, leaving out each one that would take the total past `words`."""
    kept = []
    for quote in quotes:
        length = word_count(quote.text)
        if length <= words:
            kept.append(quote)
            words -= length
    return kept


def clipped(quote: Quote, words: int) -> Quote:
    """The first `words` words of a quote."""
    kept = quote.text.split(maxsplit=words)
    if len(kept) <= words:
        return quote
    text = quote.text[: -len(kept[-1])].rstrip()
    return replace(quote, text=text, end=quote.start + len(text) if quote.verbatim else quote.end)
