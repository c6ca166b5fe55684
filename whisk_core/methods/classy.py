"""CLASSY's approximate oracle score (Conroy, Schlesinger and O'Leary, 2006), with pivoted QR against repetition."""

import numpy as np

from whisk_core.news.choosing import pivoted_qr
from whisk_core.news.ranking import Ranker
from whisk_core.news.sentences import Sentences
from whisk_core.news.terms import with_values

QUERY_WEIGHT = 0.6


def score(sentences: Sentences) -> np.ndarray:
    """The share of a sentence's terms that a person's summary can be expected to hold."""
    chances = QUERY_WEIGHT * (sentences.query_counts > 0) + (1 - QUERY_WEIGHT) * sentences.signature
    held = with_values(sentences.counts, np.ones(sentences.counts.nnz))
    return held @ chances / np.maximum(np.diff(held.indptr), 1)


METHOD = Ranker(score, pivoted_qr).method()
