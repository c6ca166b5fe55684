"""What a stream itself says about its points: the company that their words keep, and what arrived beside them.

The static table knows nothing of a stream's names, jargon or hashtags, and little of other languages. So before points
are linked, each is drawn towards the points that share its words, and towards its neighbours in the order of arrival.
"""

import numpy as np

from whisk_core.cluster.frequencies import Frequencies
from whisk_core.cluster.vectors import directions, spread_rows
from whisk_core.text.characters import code_points
from whisk_core.text.lexicon import read_passages
from whisk_core.text.table import embed

SPOKESMEN = 2  # samples whose words stand for a point
_CHARACTERS = 800  # of each: enough to tell its company
_WORD_PULL = 0.75
_DOUBT = 5  # a word in this many points is half believed
_ORDER_PULL = 1.0
_RUN = 48  # texts that count as having arrived together
ORDERED_TEXTS = 20_000  # a longer stream is thinned, so that each run spans more of it
_CHANCE = 1.6  # a run must be this many times as alike as texts in random order are


def word_pull(
    pointing: np.ndarray, background: np.ndarray, texts: list[str], slots: np.ndarray, frequencies: Frequencies
) -> np.ndarray:
    """For each point, where else its words occur. `texts` are samples, and `slots` their points."""
    passages, vocabulary = read_passages(*code_points([text[:_CHARACTERS] for text in texts]))
    size = len(vocabulary.keys)
    owners = np.repeat(slots.astype(np.int64), np.diff(passages.word_ends[passages.passage_ends]))
    pairs = np.sort(owners * size + passages.words)
    points, words = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], max(size, 1))
    holders = np.bincount(words, minlength=size)
    strengths = (frequencies.weights(vocabulary.keys, vocabulary.lengths) * vocabulary.lengths)[words]
    strengths *= _WORD_PULL / np.sqrt(np.bincount(points, strengths**2))[points] / (holders[words] + _DOUBT)

    shared = holders > 1
    kept, count = shared[words], int(np.count_nonzero(shared))
    points, words, strengths = points[kept], (np.cumsum(shared) - 1)[words[kept]], strengths[kept]
    company = spread_rows(pointing, points, np.ones(len(words)), words, count)
    # That each of a word's points has the word itself says nothing new.
    own = embed(vocabulary, np.flatnonzero(shared).astype(np.int32), np.arange(count + 1, dtype=np.int32), shared)
    own = directions(own, background)
    own *= np.einsum("nd,nd->n", company, own)[:, None]
    company -= own
    return spread_rows(company, words, strengths, points, len(pointing))


def order_pull(pointing: np.ndarray, slots: np.ndarray) -> np.ndarray:
    """For each point, what arrived with its texts. `slots` has the point of each distinct text, in order.

    In a shuffled file, or a stream whose subjects are always mixed, this is next to nothing.
    """
    if len(slots) < 2 * _RUN:
        return np.zeros_like(pointing)
    slots = slots.astype(np.int64)
    run = np.arange(len(slots)) * (len(slots) // _RUN) // len(slots)
    sizes = np.bincount(run)
    means = spread_rows(pointing, slots, 1 / sizes[run], run, len(sizes))
    means -= means.mean(axis=0)
    belief = 1 - _CHANCE / sizes / np.maximum(np.einsum("nd,nd->n", means, means), 1e-9)
    kept = belief[run] > 0
    weights = _ORDER_PULL * belief[run] / np.bincount(slots)[slots]
    return spread_rows(means, run[kept], weights[kept], slots[kept], len(pointing))
