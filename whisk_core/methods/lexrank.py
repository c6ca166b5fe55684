"""LexRank (Erkan and Radev, 2004), and its query-focused form (Otterbacher, Erkan and Radev, 2005)."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from whisk_core.news.centrality import walk
from whisk_core.news.ranking import Ranker
from whisk_core.news.sentences import Sentences
from whisk_core.news.terms import cosines_of, with_values

MIN_COSINE = 0.1
QUERY_JUMP = 0.95
MAX_PRUNED = 2000


def score(sentences: Sentences) -> np.ndarray:
    links = _links(sentences.vectors)
    if sentences.query_counts.any():
        return walk(links, sentences.weights, _relevance(sentences), QUERY_JUMP)
    return walk(links, sentences.weights, np.ones(len(sentences)))


def _relevance(sentences: Sentences) -> np.ndarray:
    inverse_frequencies = np.log((len(sentences) + 1) / (sentences.sentence_frequencies + 0.5))
    damped = with_values(sentences.counts, np.log1p(sentences.counts.data))
    return damped @ (np.log1p(sentences.query_counts) * inverse_frequencies)


def _links(vectors: csr_array) -> Any:
    if vectors.shape[0] > MAX_PRUNED:
        return _Cosines(vectors)
    cosines = cosines_of(vectors, np.arange(vectors.shape[0]))
    cosines *= cosines >= MIN_COSINE
    np.fill_diagonal(cosines, 0)
    return cosines


class _Cosines:
    """Multiplies as the table of all cosines would, without making it. Weak links cannot be pruned this way."""

    def __init__(self, vectors: csr_array) -> None:
        self.vectors = vectors
        self.with_itself = np.diff(vectors.indptr) > 0

    def __matmul__(self, scores: np.ndarray) -> np.ndarray:
        return self.vectors @ (scores @ self.vectors) - scores * self.with_itself


METHOD = Ranker(score).method()
