"""Makes a method of a function that scores sentences.

It ranks each theme's sample for the theme's quotes, then the best of all themes together for the overall summary.
"""

import dataclasses
from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from whisk_core.methods import Method, Offers
from whisk_core.news.choosing import Variety, choose, keep_scores
from whisk_core.news.entities import entity_frequencies, mix
from whisk_core.news.realization import shorten
from whisk_core.news.sentences import Sample, Sentences, sample_of, sentences_of
from whisk_core.news.terms import lemmatizer
from whisk_schemas.settings import Settings
from whisk_schemas.stages import Candidate, Candidates, Traversal
from whisk_schemas.summary import Quote

POOL_SIZE = 1000
SHORT_SENTENCE_WORDS = 8


@dataclasses.dataclass(frozen=True)
class Ranker:
    score: Callable[[Sentences], np.ndarray]
    variety: Variety = keep_scores
    entities: bool = False  # mixed in whatever the settings say

    def method(self) -> Method:
        return checked(Method(extract=self.extract, select=self.select))

    def extract(self, traversal: Traversal) -> Candidates:
        return self.offer(sample_of(traversal.job))

    def offer(self, sample: Sample) -> Candidates:
        job, sentences = sample.job, sample.sentences
        candidates = []
        if len(sentences):
            scores = self._scores(sentences)
            rows = choose(sentences, scores, self.variety, count=offer_size(job.settings))
            candidates = [replace(sample.candidate(row), score=float(scores[row])) for row in rows]
        payload = {"query": sentences.query, "entities_weighed": True}
        return Candidates(job.stream, job.theme, job.version, [], candidates, payload=payload)

    def select(self, offers: Offers, settings: Settings) -> list[Quote]:
        candidates, sentences = pool(offers, settings)
        rows = choose(sentences, self._scores(sentences), self.variety, count=settings.words, words=settings.words)
        return [candidates[row].quote for row in rows]

    def _scores(self, sentences: Sentences) -> np.ndarray:
        scores, options = self.score(sentences), sentences.options
        if self.entities or options.entities:
            return mix(scores, entity_frequencies(sentences.texts), options.entity_weight)
        return scores


def checked(method: Method, load: Callable[[Settings], object] = lambda settings: None) -> Method:
    """Makes a missing extra or model stop the start of a stream, not its first tick."""

    def configure(settings: Settings) -> Method:
        if settings.rank_options.lemmas:
            lemmatizer()
        load(settings)
        return method

    return dataclasses.replace(method, configure=configure)


def offer_size(settings: Settings) -> int:
    """Enough for the theme's own quotes after some are rejected, and to fill the summary alone."""
    return max(30, 2 * settings.quotes, settings.words // SHORT_SENTENCE_WORDS)


def pool(offers: Offers, settings: Settings) -> tuple[list[Candidate], Sentences]:
    """The themes' best candidates together, with each theme weighing as much as its distinct texts."""
    sizes = np.array([max(counts.distinct, 1) for counts, _ in offers])
    shares = np.ceil(sizes / sizes.sum() * max(POOL_SIZE, 2 * offer_size(settings))).astype(int)
    taken = [found.candidates[:share] for (_, found), share in zip(offers, shares, strict=True)]
    numbers = np.array(list(map(len, taken)))
    candidates = [candidate for each in taken for candidate in each]
    if settings.rank_options.shorten:  # here, so that the words saved are spent on more sentences
        candidates = [replace(candidate, quote=shorten(candidate.quote)) for candidate in candidates]
    query = next((found.payload["query"] for _, found in offers if found.payload.get("query")), "")
    weights = np.repeat(sizes / np.maximum(numbers, 1), numbers)
    return candidates, sentences_of(candidates, weights, settings.rank_options, query)
