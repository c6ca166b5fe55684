"""The default method."""

from itertools import zip_longest

from whisk_core.methods import Method, Offers
from whisk_core.quotes.spans import quote_of, within_budget
from whisk_schemas.settings import Settings
from whisk_schemas.stages import Candidate, Traversal
from whisk_schemas.summary import Quote


def extract(traversal: Traversal) -> list[Candidate]:
    job = traversal.job
    best = sorted(job.excerpts, key=lambda excerpt: -excerpt.fit)[:10]
    return [Candidate(quote_of(e, 0, min(len(e.source.text), 200), job.theme), e.seq, e.fit) for e in best]


def select(offers: Offers, settings: Settings) -> list[Quote]:
    rounds = zip_longest(*(found.candidates for _, found in offers))
    return within_budget((each.quote for row in rounds for each in row if each), settings.words)


METHOD = Method(extract=extract, select=select)
