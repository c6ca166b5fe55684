"""Choosing sentences by how much of a word graph's weight they newly cover for each word spent.

The terms are the graph's nodes (stems) and edges (one stem after another). A term's value is the chance that a summary
of the given length would use it, and each use leaves the smaller chance that the summary would use it once more.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from whisk_core.jit import kernel
from whisk_core.quotes import cues
from whisk_core.quotes.reading import MIX, Reading, number
from whisk_core.text.languages import NEGATION, STANCE, trait_table

# How much likelier people's own summaries are to use a word than the texts that they sum up.
_STOP_WORTH = 0.7
_EDGE_WORTH = 0.8
_CUE_WORTHS = ((cues.STATES, 2.2), (cues.VAGUE | cues.PROCEDURE, 0.25), (cues.PERSONAL | cues.FILLER, 0.05))
_SHARED_WORDS = 0.7  # the share of a summary's words that come from the texts
_USUAL_SHARE = 0.004
_ALIKE, _MANY_WORDS = 0.6, 5
_START, _END, _COST, _SOURCE = range(4)


@dataclass(frozen=True)
class Terms:
    """A theme's nodes, then its edges. Term 0 is the edge that a sentence's first token lacks, and is worth nothing."""

    keys: np.ndarray  # uint64: the same in every job
    counts: np.ndarray
    worth: np.ndarray  # how much likelier a summary is to use it than the texts are
    content: np.ndarray  # whether it has a content word
    turning: np.ndarray  # whether it is a word that can turn a sentence into its opposite
    of_tokens: np.ndarray  # int32 [token, 2]: its node, and the edge that leads to it
    tokens: float  # the weight of all tokens
    unit: float  # the weight of a usual one


def terms_of(reading: Reading) -> Terms:
    stem, cue = reading.analysis.stem, reading.cues[reading.stem_token]
    content = reading.content[reading.stem_token]
    worth = np.where(content, reading.substance**0.4, _STOP_WORTH)
    for marks, marked_worth in _CUE_WORTHS:
        worth[cue & marks > 0] = marked_worth

    turning = (
        trait_table().get(reading.analysis.keys[reading.analysis.word[reading.stem_token]]) & (NEGATION | STANCE) > 0
    )
    joined = np.flatnonzero(reading.sentence[1:] == reading.sentence[:-1])
    sources, targets = stem[joined], stem[joined + 1]
    edge_keys = reading.stem_keys[sources] * MIX + reading.stem_keys[targets]
    edges, uses = number(edge_keys)
    sources, targets = sources[uses], targets[uses]

    of_tokens = np.zeros((len(stem), 2), np.int32)
    of_tokens[:, 0] = stem + 1
    of_tokens[joined + 1, 1] = len(worth) + 1 + edges
    weights = reading.weights[reading.sentence]
    return Terms(
        keys=np.concatenate([np.zeros(1, np.uint64), reading.stem_keys, edge_keys[uses]]),
        counts=np.bincount(of_tokens.ravel(), np.repeat(weights, 2)),
        worth=np.concatenate([[0], worth, _EDGE_WORTH * worth[sources] * worth[targets]]),
        content=np.concatenate([[False], content, content[sources] | content[targets]]),
        turning=np.concatenate([[False], turning, np.zeros(len(uses), np.bool_)]),
        of_tokens=of_tokens,
        tokens=float(weights.sum()) or 1.0,
        unit=float(weights.sum()) / len(weights) or 1.0,
    )


def shares_of(counts: np.ndarray, unit: float, tokens: float) -> np.ndarray:
    """Each term's share of the tokens, discounted: a word used once says little of how often it would be again."""
    return np.maximum(counts - 0.3 * unit, 0.1 * counts) / tokens


def chances(shares: np.ndarray, worth: np.ndarray, content: np.ndarray, words: int) -> np.ndarray:
    """The chance that a summary of `words` words uses each term, given its share of the texts' tokens."""
    # Summaries dwell on the commonest subjects even more than the texts do.
    dwelling = np.where(content, np.sqrt(np.sqrt(shares / _USUAL_SHARE)), 1)
    expected = _SHARED_WORDS * words * shares * worth * dwelling
    return expected / (1 + expected)


class Gist(NamedTuple):
    """A sentence's content words, and the negations and words such as "oppose" on which its meaning turns."""

    words: set[int]
    turns: set[int]

    def repeats(self, earlier: Iterable["Gist"]) -> bool:
        """Whether it adds next to nothing to one of the earlier sentences. Its opposite is no repeat."""
        for other in earlier:
            shared, fewest = len(self.words & other.words), min(len(self.words), len(other.words))
            alike = shared > _ALIKE * (fewest if shared >= _MANY_WORDS else len(self.words | other.words))
            if (alike or shared == len(self.words)) and self.turns == other.turns:
                return True
        return False


@dataclass(frozen=True)
class Sentences:
    """Each sentence is `terms[start:end]`."""

    terms: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    costs: np.ndarray
    sources: np.ndarray

    def gist(self, sentence: int, content: np.ndarray, turning: np.ndarray) -> Gist:
        nodes = self.terms[self.starts[sentence] : self.ends[sentence] : 2]
        return Gist(set(nodes[content[nodes]].tolist()), set(nodes[turning[nodes]].tolist()))

    def cover(
        self,
        values: np.ndarray,
        decays: np.ndarray,
        appeal: np.ndarray,
        most: int,
        *,
        budget: float = np.inf,
        again: float = 1.0,
    ) -> tuple[list[int], list[float]]:
        """Greedily choose up to `most` sentences by `appeal` times gain. Returns them in order, with their gains.

        Each use of a term multiplies its value by its decay, and each choice its source's appeal by `again`.
        """
        most = min(most, len(appeal))
        chosen, gains = np.empty(most, np.int64), np.empty(most)
        columns = np.array([self.starts, self.ends, self.costs, self.sources], np.int64)
        bounds, left = np.full(len(appeal), np.inf), np.empty(len(values))
        count = _cover(
            self.terms, columns, values.copy(), decays, appeal.copy(), float(budget), again, bounds, left, chosen, gains
        )
        return chosen[:count].tolist(), gains[:count].tolist()


@kernel
def _cover(
    terms: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    decays: np.ndarray,
    appeal: np.ndarray,
    budget: float,
    again: float,
    bounds: np.ndarray,
    left: np.ndarray,
    chosen: np.ndarray,
    gains: np.ndarray,
) -> int:
    """Gains only fall, so a sentence is weighed again only when its last gain could still win."""
    for rank in range(len(chosen)):
        best, best_score = -1, 0.0
        for each in range(len(appeal)):
            if appeal[each] <= 0 or columns[_COST, each] > budget or bounds[each] * appeal[each] <= best_score:
                continue
            gain = 0.0
            for at in range(columns[_START, each], columns[_END, each]):
                left[terms[at]] = values[terms[at]]
            for at in range(columns[_START, each], columns[_END, each]):
                gain += left[terms[at]]
                left[terms[at]] *= decays[terms[at]]
            bounds[each] = gain
            if gain * appeal[each] > best_score:
                best, best_score = each, gain * appeal[each]
        if best < 0:
            return rank
        chosen[rank], gains[rank] = best, bounds[best]
        budget -= columns[_COST, best]
        appeal[best] = 0
        for at in range(columns[_START, best], columns[_END, best]):
            values[terms[at]] *= decays[terms[at]]
        for each in range(len(appeal)):
            if columns[_SOURCE, each] == columns[_SOURCE, best]:
                appeal[each] *= again
    return len(chosen)
