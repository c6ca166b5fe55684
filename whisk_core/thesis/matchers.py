"""SPORK's five ways to compare a path with a sentence. Each gives a similarity from 0 to 1."""

from collections.abc import Sequence

import numpy as np

from whisk_core.graph.alignment import similarities
from whisk_core.jit import kernel
from whisk_core.thesis.cluster_graph import ClusterGraph


def match(cluster: ClusterGraph, paths: Sequence[Sequence[str]], sentences: np.ndarray) -> np.ndarray:
    """[path, sentence]. Alignment compares characters with the unstemmed sentence; the others compare terms."""
    terms, matcher = cluster.terms, cluster.recipe.matcher
    if matcher == "alignment":
        words, ends = np.array(terms.analysis.words, object)[terms.analysis.word].tolist(), terms.analysis.token_ends
        spans = zip(ends[sentences].tolist(), ends[sentences + 1].tolist(), strict=True)
        return similarities([" ".join(path) for path in paths], [" ".join(words[first:last]) for first, last in spans])

    numbers = {name: term for term, name in enumerate(terms.names)}
    spoken = ~cluster.is_pause[cluster.graph.nodes]
    term, sentence = cluster.node_terms[cluster.graph.nodes[spoken]], cluster.graph.sentence[spoken].astype(np.int64)
    size = len(terms.analysis.sentence_text)
    wanted = [np.array([numbers[word] for word in path]) for path in paths]
    if matcher == "edit":
        ends = np.searchsorted(sentence, np.arange(size + 1))
        return np.array([_edit_similarities(path, term, ends[sentences], ends[sentences + 1]) for path in wanted])

    pairs, counts = np.unique(sentence << 32 | term, return_counts=True)
    sentence, term = pairs >> 32, pairs & 0xFFFFFFFF
    vectors = [np.bincount(path, minlength=len(numbers)) for path in wanted]
    if matcher != "cosine":  # Jaccard and Dice compare sets
        counts, vectors = np.minimum(counts, 1), [np.minimum(vector, 1) for vector in vectors]
    shared = np.array([np.bincount(sentence, counts * vector[term], size)[sentences] for vector in vectors])
    own = np.array([[vector @ vector] for vector in vectors])
    theirs = np.bincount(sentence, counts**2, size)[sentences]
    if matcher == "cosine":
        return shared / np.sqrt(own * np.maximum(theirs, 1))
    return 2 * shared / (own + theirs) if matcher == "dice" else shared / (own + theirs - shared)


def _edit_similarities(path: np.ndarray, terms: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    distances = np.empty(len(starts), np.int64)
    _edit_distances(path, terms, starts, ends, np.empty(len(path) + 1, np.int64), distances)
    return 1 - distances / np.maximum(ends - starts, len(path))


@kernel
def _edit_distances(
    path: np.ndarray, terms: np.ndarray, starts: np.ndarray, ends: np.ndarray, row: np.ndarray, distances: np.ndarray
) -> None:
    for sentence in range(len(starts)):
        for i in range(len(row)):
            row[i] = i
        for token in range(starts[sentence], ends[sentence]):
            diagonal = row[0]
            row[0] += 1
            for i in range(1, len(row)):
                diagonal, row[i] = row[i], min(row[i] + 1, row[i - 1] + 1, diagonal + (path[i - 1] != terms[token]))
        distances[sentence] = row[-1]
