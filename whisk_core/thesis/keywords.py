"""A cluster's query words. Each finder scores every term, with minus infinity for those out of the running."""

import numpy as np

from whisk_core.graph import build_graph
from whisk_core.thesis.terms import Terms

FREQUENT_SHARE = 0.3


def chi_squared(terms: Terms) -> np.ndarray:
    """Matsuo and Ishizuka's measure: how unevenly a frequent term shares its sentences with the other frequent terms.

    Its largest part is left out, so that a word is not a keyword merely for always coming with one other.
    """
    from scipy.sparse import csr_array

    scores = np.full(len(terms.names), -np.inf)
    sentence, term, times = terms.pairs(terms.sentence)
    if not len(term):
        return scores
    counts = np.bincount(term, times)
    frequent = np.argsort(-counts, kind="stable")[: int(np.ceil(FREQUENT_SHARE * np.count_nonzero(counts)))]
    holds = csr_array((np.ones(len(term)), (sentence, term)))[:, frequent]
    company = holds.T @ np.bincount(sentence, times)  # the words in each term's sentences
    chance = company / times.sum()

    together = (holds.T @ holds).tocoo()
    apart = together.row != together.col
    word, other, observed = together.row[apart], together.col[apart], together.data[apart]
    expected = company[word] * chance[other]
    parts = (observed - expected) ** 2 / expected
    largest = np.zeros(len(frequent))
    np.maximum.at(largest, word, parts)
    # A pair that never meets adds just its expected count, so only the pairs that do meet need visiting.
    scores[frequent] = company * (chance.sum() - chance) + np.bincount(word, parts - expected, len(frequent)) - largest
    return scores


def lexrank(terms: Terms) -> np.ndarray:
    """Each term's centrality in the numeric graph, read both ways, with jumps to a random word of the texts."""
    from scipy.sparse import csr_array

    from whisk_core.news.centrality import walk

    graph = build_graph(terms.term, terms.analysis.token_ends, len(terms.names), terms.content)
    if not len(graph.nodes):
        return np.full(graph.size, -np.inf)
    edges = csr_array((graph.edge_weights.astype(np.float64), graph.targets, graph.edge_ends), shape=(graph.size,) * 2)
    return np.where(graph.counts > 0, walk(edges + edges.T, np.ones(graph.size), graph.counts), -np.inf)


FINDERS = {"chi-squared": chi_squared, "lexrank": lexrank}
