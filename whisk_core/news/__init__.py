"""The parts of the news summarizers: rank, order and shorten. The three steps here serve every method."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from whisk_core.methods import Offers
from whisk_core.news.entities import entity_frequencies, mix
from whisk_core.news.realization import shorten
from whisk_schemas.settings import Settings
from whisk_schemas.stages import Candidates, Job
from whisk_schemas.summary import Quote

__all__ = ["finish", "refine", "rerank", "shorten"]


def refine(found: Candidates, job: Job) -> Candidates:
    """Follows a method's extract: re-ranks by entities, and keeps what ordering needs of each quote's source."""
    options = job.settings.rank_options
    if options.entities:
        found = rerank(found, job)
    if options.order:
        from whisk_core.news.ordering import with_contexts

        found = replace(found, candidates=with_contexts(found.candidates, job))
    return found


def rerank(found: Candidates, job: Job) -> Candidates:
    """Favour the candidates whose entities many of the theme's texts name."""
    if found.payload.get("entities_weighed"):
        return found
    quoted = [candidate.quote.text for candidate in found.candidates]
    frequencies = entity_frequencies(quoted, [excerpt.source.text for excerpt in job.excerpts])
    # A method's order may hold more than its scores do, such as variety, so the scores are dealt out in that order.
    scores = np.sort([candidate.score for candidate in found.candidates])[::-1]
    scores = mix(scores, frequencies, job.settings.rank_options.entity_weight)
    ranked = [replace(found.candidates[i], score=float(scores[i])) for i in np.argsort(-scores, kind="stable")]
    return replace(found, candidates=ranked)


def finish(quotes: Sequence[Quote], settings: Settings, offers: Offers = ()) -> list[Quote]:
    """Follows a method's select: orders and shortens the summary. `offers` tell where its quotes stood."""
    options = settings.rank_options
    if options.order:
        from whisk_core.news.ordering import order

        quotes = order(quotes, options, [candidate for _, found in offers for candidate in found.candidates])
    return [shorten(quote) for quote in quotes] if options.shorten else list(quotes)
