"""From a cluster's best paths to the sentences that say them, and, where it has too few, to its most typical ones."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from whisk_core.quotes.spans import word_count, wording
from whisk_core.thesis.cluster_graph import ClusterGraph
from whisk_core.thesis.matchers import match
from whisk_core.thesis.units import Widener
from whisk_schemas.stages import Candidate, Path

FALLBACK = "fallback"  # in place of a graph's name in a quote's notes
NEAR_TIE = 0.85  # of the best similarity: a stop word between two of a path's words costs about the rest
_COVERED = 0.2  # what is left of a term's weight once the fallback has quoted it


def extract_sentences(cluster: ClusterGraph, paths: Sequence[Path]) -> list[Candidate]:
    """Algorithm 7. A sentence's score is its path's score times its similarity to the path."""
    sentences, lengths = _quotable(cluster)
    if not len(sentences):
        return []
    found = []
    if paths:
        longer = cluster.recipe.ties == "longer"
        preference, near = (lengths, 1) if longer else (_Typicality(cluster).of(sentences), NEAR_TIE)
        for path, similarity in zip(paths, match(cluster, [path.words for path in paths], sentences), strict=True):
            tied = np.flatnonzero(similarity >= near * similarity.max())
            best = tied[preference[tied].argmax()]
            if similarity[best] > 0:
                notes = {"graph": path.graph, "path": " ".join(path.words), "redundancy": path.redundancy}
                found.append((int(sentences[best]), path.score * float(similarity[best]), notes))
    found.sort(key=lambda each: -each[1])
    if cluster.recipe.fallback:
        rest = _most_typical(cluster, sentences, list(dict.fromkeys(sentence for sentence, _, _ in found)))
        found += [(sentence, score, {"graph": FALLBACK}) for sentence, score in rest]
    return _candidates(cluster, found)


def _quotable(cluster: ClusterGraph) -> tuple[np.ndarray, np.ndarray]:
    """The sentences within the limits on a quote's words, and their lengths."""
    terms, recipe, settings = cluster.terms, cluster.recipe, cluster.job.settings
    analysis = terms.analysis
    size = len(analysis.sentence_text)
    lengths = quoted = np.array([word_count(analysis.sentence(i)) for i in range(size)], np.int64)
    most = recipe.max_quote_words or np.inf
    if recipe.quote_unit != "sentence":
        whole = np.array([word_count(text) for text in analysis.texts])[analysis.sentence_text]
        quoted = np.where(whole <= most, whole, lengths)
    allowed = (
        (lengths <= most) & ~analysis.sentence_signature & (np.bincount(terms.sentence, cluster.emphasis, size) > 0)
    )
    if rejected := {wording(quote.text) for quote in cluster.job.rejected}:
        allowed &= np.array([wording(analysis.sentence(i)) not in rejected for i in range(size)], np.bool_)
    long_enough = quoted >= recipe.min_quote_words
    if settings.graph_options.min_quote_words or not recipe.fallback:
        allowed &= long_enough
    # Each of these gives way where it would leave nothing to quote.
    for wanted in (np.bincount(terms.sentence, terms.content, size) > 0, long_enough, lengths <= settings.words):
        if (allowed & wanted).any():
            allowed &= wanted
    return np.flatnonzero(allowed), lengths[allowed]


class _Typicality:
    """How near each sentence lies to the centre of its cluster."""

    def __init__(self, cluster: ClusterGraph) -> None:
        self._size = len(cluster.terms.analysis.sentence_text)
        self._sentence, self._term, _ = cluster.terms.pairs(cluster.terms.sentence)
        self._values = cluster.idf[self._term]
        self._values /= np.sqrt(np.bincount(self._sentence, self._values**2))[self._sentence]
        self._centre = cluster.tfidf / (np.linalg.norm(cluster.tfidf) or 1)

    def of(self, sentences: np.ndarray) -> np.ndarray:
        return np.bincount(self._sentence, self._values * self._centre[self._term], self._size)[sentences]

    def holding(self, terms: Sequence[int]) -> np.ndarray:
        return self._sentence[np.isin(self._term, terms)]

    def cover(self, sentence: int) -> None:
        self._centre[self._term[self._sentence == sentence]] *= _COVERED


def _most_typical(cluster: ClusterGraph, sentences: np.ndarray, quoted: list[int]) -> list[tuple[int, float]]:
    """Read the cluster as one document: take its most central sentence, discount that one's words, and go on."""
    typicality = _Typicality(cluster)
    if cluster.job.query is not None:
        sentences = np.intersect1d(sentences, typicality.holding(cluster.queries or []))
    for sentence in quoted:
        typicality.cover(sentence)
    sentences = np.setdiff1d(sentences, quoted)
    chosen = []
    for _ in range(min(cluster.recipe.top_paths - len(quoted), len(sentences))):
        scores = typicality.of(sentences)
        best = scores.argmax()
        chosen.append((int(sentences[best]), float(scores[best]) * len(cluster.job.excerpts)))
        typicality.cover(sentences[best])
        sentences = np.delete(sentences, best)
    return chosen


def _candidates(cluster: ClusterGraph, found: Sequence[tuple[int, float, dict[str, Any]]]) -> list[Candidate]:
    job, analysis = cluster.job, cluster.terms.analysis
    widener = Widener(job.excerpts, cluster.recipe.quote_unit, cluster.recipe.max_quote_words, cluster.lookup)
    candidates: dict[str, Candidate] = {}
    for sentence, score, notes in found:
        excerpt = job.excerpts[analysis.sentence_text[sentence]]
        quote = widener.quote(excerpt, analysis.sentence_start[sentence], analysis.sentence_end[sentence], job.theme)
        quote = replace(quote, notes=(quote.notes or {}) | notes)
        candidates.setdefault(wording(quote.text), Candidate(quote, excerpt.seq, score))
    return list(candidates.values())
