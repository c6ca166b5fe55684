"""The overall summary: the thesis's TopScores and RoundRobin."""

from collections.abc import Sequence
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
    """Quotes that came from a path, or failing any that fit, those of the fallback."""
    recipe = recipe_for(settings)
    by_size = sorted(clusters, key=lambda found: -found.payload.get("words", 0))
    for fallback in (False, True):
        queues = [[each for each in found.candidates if _is_fallback(each) == fallback] for found in by_size]
        if recipe.selection == "round-robin":
            ranked = [each for each in chain.from_iterable(zip_longest(*queues)) if each]
        else:
            ranked = sorted(chain.from_iterable(queues), key=lambda each: -each.score)
        distinct: dict[str, Quote] = {}
        for candidate in ranked:
            distinct.setdefault(wording(candidate.quote.text), candidate.quote)
        if quotes := within_budget(distinct.values(), settings.words):
            return quotes[: recipe.max_quotes]
    return []


def _is_fallback(candidate: Candidate) -> bool:
    return (candidate.quote.notes or {}).get("graph") == FALLBACK
