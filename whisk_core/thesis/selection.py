"""The overall summary: the thesis's TopScores and RoundRobin."""

from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest

from whisk_core.methods import Offers
from whisk_core.quotes.spans import within_budget, wording
from whisk_core.thesis.extraction import FALLBACK
from whisk_core.thesis.recipes import recipe_for
from whisk_schemas.settings import Settings
from whisk_schemas.stages import UNTHEMED, Candidate, Candidates
from whisk_schemas.summary import Quote


def select(offers: Offers, settings: Settings) -> list[Quote]:
    """The texts of no cluster have a say only where no cluster has anything to offer."""
    clusters = [found for counts, found in offers if counts.id != UNTHEMED]
    return choose(clusters, settings) or choose([found for _, found in offers], settings)


def choose(clusters: Sequence[Candidates], settings: Settings) -> list[Quote]:
    """Quotes that came from a path go first. Those of the fallback take what room is left."""
    recipe = recipe_for(settings)
    by_size = sorted(clusters, key=lambda found: -found.payload.get("words", 0))
    queues = [[each for each in found.candidates if not _is_fallback(each)] for found in by_size]
    if recipe.selection == "round-robin":
        ranked = [each for each in chain.from_iterable(zip_longest(*queues)) if each]
    else:
        ranked = _by_score(chain.from_iterable(queues))
    ranked += _by_score(each for found in by_size for each in found.candidates if _is_fallback(each))
    distinct: dict[str, Quote] = {}
    for candidate in ranked:
        distinct.setdefault(wording(candidate.quote.text), candidate.quote)
    return within_budget(distinct.values(), settings.words)[: recipe.max_quotes]


def _by_score(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda each: -each.score)


def _is_fallback(candidate: Candidate) -> bool:
    return (candidate.quote.notes or {}).get("graph") == FALLBACK
