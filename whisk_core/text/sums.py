"""Adding up vectors: a word's from its rows in the table, and a text's from its words'."""

from dataclasses import dataclass

import numpy as np

from whisk_core.instructions import LINE, aligned, prefetch
from whisk_core.jit import bare_kernel
from whisk_schemas.stages import Vocabulary

DIMENSIONS = 256
_AHEAD = 12  # rows that are on their way from memory while one is added


@dataclass(frozen=True)
class WordVectors:
    rows: np.ndarray  # int8
    scales: np.ndarray  # with the word's weight in them

    def sum_runs(
        self, words: np.ndarray, begins: np.ndarray, ends: np.ndarray, vectors: np.ndarray, normalised: bool = True
    ) -> None:
        """Write the sum of each run `words[begin:end]` into `vectors`."""
        _sum_runs(words, begins, ends, self.rows, self.scales, normalised, vectors)


def sum_words(vocabulary: Vocabulary, weights: np.ndarray, table: np.ndarray, scales: np.ndarray) -> WordVectors:
    """A word of no weight costs nothing."""
    rows = aligned(len(weights), DIMENSIONS, np.int8)
    made = WordVectors(rows, weights.astype(np.float32))
    _sum_rows(
        vocabulary.rows, vocabulary.row_ends, table, scales, aligned(1, DIMENSIONS, np.int16)[0], rows, made.scales
    )
    return made


@bare_kernel
def _fetch(table: np.ndarray, rows: np.ndarray, at: int) -> None:
    for line in range(0, DIMENSIONS, LINE):
        prefetch(table, np.int64(rows[min(at + _AHEAD, len(rows) - 1)]) * DIMENSIONS + line)


@bare_kernel
def _sum_rows(
    rows: np.ndarray,
    row_ends: np.ndarray,
    table: np.ndarray,
    scales: np.ndarray,
    total: np.ndarray,
    vectors: np.ndarray,
    weights: np.ndarray,
) -> None:
    """In 16 bits, each row counting its share of 256. `weights` are multiplied by the scale of the result."""
    for word in range(len(weights)):
        if weights[word] == 0:
            continue
        scale = np.float32(0)
        for at in range(row_ends[word], row_ends[word + 1]):
            scale += scales[rows[at]]
        for d in range(DIMENSIONS):
            total[d] = 128
        for at in range(row_ends[word], row_ends[word + 1]):
            _fetch(table, rows, at)
            prefetch(scales, np.int64(rows[min(at + _AHEAD, len(rows) - 1)]) * scales.itemsize)
            row, share = table[rows[at]], np.int16(scales[rows[at]] / scale * np.float32(256))
            for d in range(DIMENSIONS):
                total[d] += np.int16(row[d] * share)
        vector = vectors[word]
        for d in range(DIMENSIONS):
            vector[d] = total[d] >> 8
        weights[word] *= scale


@bare_kernel
def _sum_runs(
    words: np.ndarray,
    begins: np.ndarray,
    ends: np.ndarray,
    rows: np.ndarray,
    scales: np.ndarray,
    normalised: bool,
    vectors: np.ndarray,
) -> None:
    for run in range(len(begins)):
        vector, last = vectors[run], np.int64(ends[run]) - 1
        for d in range(DIMENSIONS):
            vector[d] = 0
        # Four words at a time, so that the sum is read and written a quarter as often.
        for at in range(begins[run], last + 1, 4):
            for step in range(4):
                _fetch(rows, words, at + step)
            p, a = _term(words, rows, scales, at, last)
            q, b = _term(words, rows, scales, at + 1, last)
            r, c = _term(words, rows, scales, at + 2, last)
            s, e = _term(words, rows, scales, at + 3, last)
            for d in range(DIMENSIONS):
                vector[d] += a * np.float32(p[d]) + b * np.float32(q[d]) + c * np.float32(r[d]) + e * np.float32(s[d])
        if normalised:
            squares = np.float32(1e-20)
            for d in range(DIMENSIONS):
                squares += vector[d] * vector[d]
            inverse = np.float32(1) / np.sqrt(squares)
            for d in range(DIMENSIONS):
                vector[d] *= inverse


@bare_kernel
def _term(words: np.ndarray, rows: np.ndarray, scales: np.ndarray, at: int, last: int) -> tuple[np.ndarray, np.float32]:
    """A word's row and scale; past the run's last word, a scale of zero."""
    word = np.uint32(words[min(at, last)])
    return rows[word], scales[word] * np.float32(at <= last)
