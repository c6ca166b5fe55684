"""Choosing sentences by how much of a word graph's weight they newly cover for each word spent.

The terms are the graph's nodes (stems) and edges (one stem after another). A term's value is the chance that a summary
of the given length would use it, and each use leaves the smaller chance that the summary would use it once more.
"""

from dataclasses import dataclass

import numpy as np

from whisk_core.jit import kernel
from whisk_core.quotes import cues
from whisk_core.quotes.reading import MIX, Reading, number
from whisk_core.quotes.tune import P

# A term's kind, as bits.
EDGE, CONTENT = 1, 2


@dataclass(frozen=True)
class Terms:
    """A theme's nodes, then its edges. Term 0 is the edge that a sentence's first token lacks, and is worth nothing."""

    keys: np.ndarray  # uint64: the same in every job
    counts: np.ndarray
    worth: np.ndarray  # how much likelier a summary is to use it than the texts are
    kinds: np.ndarray
    of_tokens: np.ndarray  # int32 [token, 2]: its node, and the edge that leads to it
    tokens: float  # the weight of all tokens
    unit: float  # the weight of a usual one


def terms_of(reading: Reading) -> Terms:
    stem, cue = reading.analysis.stem, reading.cues[reading.stem_word]
    content = reading.content[reading.stem_word]
    worth = np.where(content, reading.substance**P.length, P.stopw)
    worth[cue & cues.WEAK > 0] *= P.weak
    worth[cue & cues.STATES > 0] = P.states
    worth[cue & (cues.VAGUE | cues.PROCEDURE) > 0] = P.vague
    worth[cue & (cues.PERSONAL | cues.FILLER) > 0] = P.personal

    joined = np.flatnonzero(reading.sentence[1:] == reading.sentence[:-1])
    sources, targets = stem[joined], stem[joined + 1]
    edge_keys = reading.stem_keys[sources] * MIX + reading.stem_keys[targets]
    slots, table = number(edge_keys)
    # Any one use of an edge can stand for it.
    use = np.empty(len(table), np.intp)
    use[slots] = np.arange(len(slots))
    use = use[slots]
    stands = use == np.arange(len(use))
    sources, targets = sources[stands], targets[stands]

    of_tokens = np.zeros((len(stem), 2), np.int32)
    of_tokens[:, 0] = stem + 1
    of_tokens[joined + 1, 1] = len(worth) + np.cumsum(stands)[use]
    weights = reading.weights[reading.sentence]
    return Terms(
        keys=np.concatenate([np.zeros(1, np.uint64), reading.stem_keys, edge_keys[stands]]),
        counts=np.bincount(of_tokens.ravel(), np.repeat(weights, 2)),
        worth=np.concatenate([[0], worth, P.pair * worth[sources] * worth[targets]]),
        kinds=np.concatenate([[0], content * CONTENT, EDGE + (content[sources] | content[targets]) * CONTENT]),
        of_tokens=of_tokens,
        tokens=float(weights.sum()) or 1.0,
        unit=float(weights.mean()),
    )


def chances(shares: np.ndarray, worth: np.ndarray, kinds: np.ndarray, words: int) -> np.ndarray:
    """The chance that a summary of `words` words uses each term, given its share of the texts' tokens."""
    # Summaries dwell on the commonest subjects even more than the texts do.
    expected = P.rate * words * shares * worth * np.where(kinds & CONTENT, (shares / P.pivot) ** P.power, 1)
    return expected / (1 + expected)


def cover(
    terms: np.ndarray,
    spans: np.ndarray,
    chance: np.ndarray,
    appeal: np.ndarray,
    costs: np.ndarray,
    *,
    budget: float = np.inf,
    most: int,
    sources: np.ndarray | None = None,
    again: float = 1.0,
    values: np.ndarray | None = None,
) -> tuple[list[int], list[float]]:
    """Greedily choose up to `most` spans of `terms` by `appeal` times gain. Returns them in order, with their gains.

    Choosing a span multiplies the appeal of others with its source by `again`.
    """
    chosen, gains = np.empty(most, np.int64), np.empty(most)
    count = _cover(
        terms,
        spans.astype(np.int64),
        (chance if values is None else values).copy(),
        chance,
        appeal.astype(np.float64),
        costs.astype(np.float64),
        float(budget),
        np.arange(len(costs)) if sources is None else sources.astype(np.int64),
        float(again),
        np.full(len(costs), np.inf),
        np.zeros(len(chance)),
        chosen,
        gains,
    )
    return chosen[:count].tolist(), gains[:count].tolist()


@kernel
def _cover(
    terms: np.ndarray,
    spans: np.ndarray,
    values: np.ndarray,
    chance: np.ndarray,
    appeal: np.ndarray,
    costs: np.ndarray,
    budget: float,
    sources: np.ndarray,
    again: float,
    bounds: np.ndarray,
    left: np.ndarray,
    chosen: np.ndarray,
    gains: np.ndarray,
) -> int:
    """Gains only fall, so a span is weighed again only when its last gain could still win."""
    for rank in range(len(chosen)):
        best, best_score = -1, 0.0
        for span in range(len(costs)):
            if appeal[span] <= 0 or costs[span] > budget or bounds[span] * appeal[span] <= best_score:
                continue
            gain = 0.0
            for at in range(spans[span, 0], spans[span, 1]):
                left[terms[at]] = values[terms[at]]
            for at in range(spans[span, 0], spans[span, 1]):
                gain += left[terms[at]]
                left[terms[at]] *= chance[terms[at]]
            bounds[span] = gain
            if gain * appeal[span] > best_score:
                best, best_score = span, gain * appeal[span]
        if best < 0:
            return rank
        chosen[rank], gains[rank] = best, bounds[best]
        budget -= costs[best]
        appeal[best] = 0
        for at in range(spans[best, 0], spans[best, 1]):
            values[terms[at]] *= chance[terms[at]]
        for span in range(len(costs)):
            if sources[span] == sources[best]:
                appeal[span] *= again
    return len(chosen)
