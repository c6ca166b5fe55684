"""The baseline: the first sentences, in order of arrival."""

from msgspec.structs import replace

from whisk_core.methods import Method, Offers
from whisk_core.news.ranking import checked, offer_size
from whisk_core.news.sentences import sample_of
from whisk_core.quotes.spans import within_budget
from whisk_schemas.settings import Settings
from whisk_schemas.stages import Candidate, Traversal
from whisk_schemas.summary import Quote


def extract(traversal: Traversal) -> list[Candidate]:
    sample = sample_of(traversal.job)
    count = min(len(sample.sentences), offer_size(traversal.job.settings))
    return [replace(sample.candidate(row), score=1 - row / count) for row in range(count)]


def select(offers: Offers, settings: Settings) -> list[Quote]:
    candidates = (candidate for _, found in offers for candidate in found.candidates)
    in_order = sorted(candidates, key=lambda candidate: (candidate.seq, candidate.quote.start))
    return within_budget((candidate.quote for candidate in in_order), settings.words)


METHOD = checked(Method(extract=extract, select=select))
