"""Answers to a query, from all the texts that a stream keeps."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from whisk_core.assemble import overall_summary
from whisk_core.quotes.search import search
from whisk_core.quotes.spans import among
from whisk_core.quoting import extract, traverse
from whisk_schemas.settings import Settings
from whisk_schemas.stages import UNTHEMED, Excerpt, Job, ThemeCounts
from whisk_schemas.summary import Quote, Summary


def answer(
    summary: Summary,
    query: str,
    excerpts: Iterable[tuple[Excerpt, int]],
    settings: Settings,
    rejected: Sequence[Quote] = (),
) -> Summary:
    """The summary with the answer as its overall quotes; none if no text matches. Counts and themes stay as they are.

    `excerpts` are the kept texts in order of arrival, each with its theme. They are read once, in bounded memory.
    """
    if hidden := {theme.id for theme in summary.themes if theme.hidden}:
        excerpts = (pair for pair in excerpts if pair[1] not in hidden)
    matches = search(query, excerpts)
    job = Job(
        stream=summary.stream,
        theme=UNTHEMED,
        version=summary.version,
        settings=settings,
        excerpts=matches.excerpts,
        stream_size=matches.searched,
        keys=matches.keys,
        frequencies=matches.frequencies,
        rejected=list(rejected),
        query=query,
    )
    found = extract(traverse(job))
    found.candidates = [candidate for candidate in found.candidates if not among(candidate.quote, rejected)]
    sample = {excerpt.seq: excerpt.copies for excerpt in job.excerpts}
    counts = ThemeCounts(UNTHEMED, sum(sample.values()), len(sample), len(sample), summary.version, sample)
    quotes = []
    for quote in overall_summary([(counts, found)], settings):
        theme = matches.themes.get(quote.id, UNTHEMED)
        quotes.append(replace(quote, theme=theme if theme >= 0 else None))
    return replace(summary, query=query, summary=quotes)
