"""Runs of sentences as counts of terms. A term is a stem, or a lemma, of a word that is not a stop word."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from whisk_core.jit import kernel
from whisk_core.text.analysis import Analysis, analyze
from whisk_schemas.errors import WhiskError


@dataclass(frozen=True)
class Terms:
    analysis: Analysis
    lemmas: bool
    names: list[str]
    of_word: np.ndarray

    def count(self, row_of_sentence: np.ndarray, rows: int, tokens: np.ndarray | None = None) -> csr_array:
        """Counts by row and term, of all tokens or of those marked. Sentences in row -1 are left out."""
        row = np.repeat(row_of_sentence, np.diff(self.analysis.token_ends))
        kept = ~self.analysis.stop & (row >= 0) & (True if tokens is None else tokens)
        return tally(row[kept], self.of_word[self.analysis.word[kept]], (rows, len(self.names)))

    def count_in(self, texts: Sequence[str]) -> csr_array:
        """Counts of these terms in other texts."""
        other = find_terms(analyze(texts), self.lemmas)
        found = other.count(other.analysis.sentence_text, len(texts))
        numbers = {name: number for number, name in enumerate(self.names)}
        own = np.array([numbers.get(name, -1) for name in other.names], int)
        known = np.flatnonzero(own >= 0)
        return found @ tally(known, own[known], (len(own), len(self.names)))

    @cached_property
    def topical(self) -> np.ndarray:
        """Whether each term can name a subject, as negations and bare numbers cannot."""
        topical = np.array([not name.isdigit() for name in self.names], bool)
        topical[self.of_word[self.analysis.negation]] = False
        return topical

    @cached_property
    def spellings(self) -> list[str]:
        """Each term as its most frequent word."""
        order = np.argsort(np.bincount(self.analysis.word, minlength=len(self.of_word)), kind="stable")
        commonest = np.zeros(len(self.names), int)
        commonest[self.of_word[order]] = order
        return [self.analysis.words[word] for word in commonest.tolist()]


def find_terms(analysis: Analysis, lemmas: bool) -> Terms:
    if not lemmas:
        of_word = np.zeros(len(analysis.words), np.int32)
        of_word[analysis.word] = analysis.stem
        return Terms(analysis, lemmas, analysis.stems, of_word)
    numbers: dict[str, int] = {}
    of_word = np.array([numbers.setdefault(lemma, len(numbers)) for lemma in _lemmas(analysis)], np.int32)
    return Terms(analysis, lemmas, list(numbers), of_word)


def lemmatizer() -> Callable[[str, str], str]:
    """From a word and its language to its lemma. A language without a dictionary keeps its words."""
    try:
        from simplemma import lemmatize
        from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES
    except ImportError:
        raise WhiskError("lemmas need an extra: pip install '.[lemmas]'") from None
    return lambda word, language: lemmatize(word, language).lower() if language in SUPPORTED_LANGUAGES else word


def _lemmas(analysis: Analysis) -> list[str]:
    text_of_word = np.zeros(len(analysis.words), int)
    text_of_word[analysis.word] = np.repeat(analysis.sentence_text, np.diff(analysis.token_ends))
    return list(map(lemmatizer(), analysis.words, [analysis.languages[text] for text in text_of_word.tolist()]))


def first_uses(analysis: Analysis) -> np.ndarray:
    """The sentences, in order, whose run of words has not come before."""
    lengths = np.diff(analysis.token_ends)
    place = np.arange(len(analysis.word)) - np.repeat(analysis.token_ends[:-1], lengths)
    sums = np.zeros(len(place) + 1, np.uint64)
    np.cumsum(analysis.keys[analysis.word] * (2 * place + 1).astype(np.uint64), out=sums[1:])
    return np.sort(np.unique(np.diff(sums[analysis.token_ends]), return_index=True)[1])


def tally(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    """How often each (row, column) occurs."""
    cells, counts = np.unique(rows.astype(np.int64) * shape[1] + columns, return_counts=True)
    row_ends = np.searchsorted(cells, np.arange(shape[0] + 1) * shape[1])
    return csr_array((counts.astype(float), cells % max(shape[1], 1), row_ends), shape=shape)


def with_values(matrix: csr_array, values: np.ndarray) -> csr_array:
    changed = copy(matrix)  # a new array would check its indices again
    changed.data = values
    return changed


def unit_rows(counts: csr_array, term_weights: np.ndarray) -> csr_array:
    """Weighted rows of length one, so that their products are cosines."""
    values = counts.data * term_weights[counts.indices]
    row = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    return with_values(counts, values / np.sqrt(np.bincount(row, values**2) + 1e-24)[row])


def cosines_of(vectors: csr_array, rows: np.ndarray) -> np.ndarray:
    """The table of products of some unit rows. For a theme's few sentences, scipy's checks cost more than its sums."""
    cosines = np.empty((len(rows), len(rows)))
    ends, terms = vectors.indptr.astype(np.int64, copy=False), vectors.indices.astype(np.int64, copy=False)
    _multiply(ends, terms, vectors.data, rows, np.zeros(vectors.shape[1]), cosines)
    return cosines


@kernel
def _multiply(
    ends: np.ndarray, terms: np.ndarray, values: np.ndarray, rows: np.ndarray, spread: np.ndarray, products: np.ndarray
) -> None:
    for i in range(len(rows)):
        for at in range(ends[rows[i]], ends[rows[i] + 1]):
            spread[terms[at]] = values[at]
        for j in range(i + 1):
            total = 0.0
            for at in range(ends[rows[j]], ends[rows[j] + 1]):
                total += spread[terms[at]] * values[at]
            products[i, j] = products[j, i] = total
        for at in range(ends[rows[i]], ends[rows[i] + 1]):
            spread[terms[at]] = 0
