"""From scores to a short list of sentences that fit a budget and do not repeat each other."""

from collections.abc import Callable

import numpy as np

from whisk_core.news.sentences import Sentences
from whisk_core.news.terms import cosines_of
from whisk_core.quotes.spans import word_count

MAX_COSINE = 0.6
MIN_TERMS = 3
MIN_MERIT = 0.5
SCRAP_WORDS = 8
MIN_SHORTLIST = 6
MAX_SHORTLIST = 4000  # the cosines of the shortlist are the only table that grows with a square

Update = Callable[[int], np.ndarray]
Variety = Callable[[np.ndarray, np.ndarray, np.ndarray], Update]
"""Given the shortlist's rows, scores and cosines, makes the function that turns each choice into new scores."""


def keep_scores(rows: np.ndarray, scores: np.ndarray, cosines: np.ndarray) -> Update:
    return lambda chosen: scores


def pivoted_qr(rows: np.ndarray, scores: np.ndarray, cosines: np.ndarray) -> Update:
    """Pivoted QR of the term-sentence matrix whose columns are as long as their scores, worked on the cosines.

    Each choice is projected out of the other sentences, whose new scores are the lengths that remain.
    """
    projections = np.zeros_like(cosines)
    remaining = np.ones(len(scores))
    steps = iter(range(len(scores)))

    def project_out(chosen: int) -> np.ndarray:
        step = next(steps)
        if remaining[chosen] > 1e-6:
            overlap = cosines[chosen] - projections[:step, chosen] @ projections[:step]
            projections[step] = overlap / np.sqrt(remaining[chosen])
            np.maximum(remaining - projections[step] ** 2, 0, out=remaining)
        return scores * np.sqrt(remaining)

    return project_out


def choose(
    sentences: Sentences, scores: np.ndarray, variety: Variety, *, count: int, words: float = np.inf
) -> list[int]:
    """The rows of at most `count` sentences and `words` words, best first.

    Fragments and sentences that cannot stand alone come last, and only where there is little else.
    """
    lengths = np.array(list(map(word_count, sentences.texts)))
    weak = (np.diff(sentences.counts.indptr) < MIN_TERMS) | (sentences.merits < MIN_MERIT)
    if sentences.query and weak[answers := sentences.counts @ sentences.query_counts > 0].all():
        weak &= ~answers  # a poor answer is better than none
    rows = np.flatnonzero(lengths <= words)
    size = min(max(np.count_nonzero(~weak[rows]), MIN_SHORTLIST), 8 * count + 100, MAX_SHORTLIST)
    rows = rows[np.lexsort((-scores[rows], weak[rows]))[:size]]
    cosines = cosines_of(sentences.vectors, rows)
    scores, lengths, weak, open_rows = scores[rows], lengths[rows], weak[rows], np.ones(len(rows), bool)
    update = variety(rows, scores, cosines)
    chosen: list[int] = []
    scraps = min(SCRAP_WORDS, words / 20)  # only a fragment would fit in these last words
    while len(chosen) < count and words >= scraps and open_rows.any():
        allowed = open_rows if weak[open_rows.argmax()] else open_rows & ~weak
        best = int(np.where(allowed, scores, -np.inf).argmax())
        chosen.append(int(rows[best]))
        words -= lengths[best]
        open_rows &= (cosines[best] < MAX_COSINE) & (lengths <= words)
        open_rows[best] = False
        scores = update(best)
    return chosen
