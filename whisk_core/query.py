"""Answers to a query, from all the texts that a stream keeps."""

from collections.abc import Iterable

from msgspec.structs import replace

from whisk_core.quotes.spans import quote_of, within_budget
from whisk_schemas.settings import Settings
from whisk_schemas.stages import Excerpt
from whisk_schemas.summary import Summary


def answer(summary: Summary, query: str, excerpts: Iterable[tuple[Excerpt, int]], settings: Settings) -> Summary:
    words = [word for word in query.lower().split() if len(word) > 3]
    found = (
        quote_of(excerpt, 0, len(excerpt.source.text), theme)
        for excerpt, theme in excerpts
        if any(word in excerpt.source.text.lower() for word in words)
    )
    return replace(summary, query=query, summary=within_budget(found, settings.words))
