"""Choosing sentences by how much of a word graph's weight they newly cover for each word spent.

The terms are the graph's nodes (stems) and edges (one stem after another). A term's value is the chance that a summary
of the given length would use it, and each use leaves the smaller chance that the summary would use it once more.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from whisk_core.hashing import slot_for, table_size
from whisk_core.jit import kernel
from whisk_core.quotes.cues import CONTENT, FILLER, NEGATION, PERSONAL, PROCEDURE, STANCE, STATES, VAGUE
from whisk_core.quotes.grammar import MANNER, NONE, QUALITY, ROLES
from whisk_core.quotes.reading import MIX, Reading

_EDGE_WORTH = 0.8
_ROLE_WORTH = np.ones(ROLES)
_ROLE_WORTH[[QUALITY, MANNER, NONE]] = 1.3, 0.7, 0.7  # summaries judge, and do without adverbs and numbers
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
    stem, stems = reading.analysis.stem, reading.stems
    room = 1 + len(stems.token) + len(stem)
    keys, (counts, worth), (content, turning) = (
        np.zeros(room, np.uint64),
        np.zeros((2, room)),
        np.zeros((2, room), bool),
    )
    of_tokens, table = np.zeros((len(stem), 2), np.int32), np.zeros(table_size(len(stem)), np.uint64)
    size = _list_terms(
        (reading.stem_keys, reading.cues[stems.token], stems.substance**0.4 * _ROLE_WORTH[reading.roles[stems.token]]),
        (stem, reading.sentence, reading.weights),
        (table, np.empty(len(table), np.int32)),
        (keys, counts, worth, content, turning, of_tokens),
    )
    tokens = float(reading.weights @ reading.lengths)
    unit = tokens / len(stem) or 1.0
    return Terms(
        keys[:size], counts[:size], worth[:size], content[:size], turning[:size], of_tokens, tokens or 1.0, unit
    )


@kernel
def _list_terms(
    stems: tuple[np.ndarray, ...],
    tokens: tuple[np.ndarray, ...],
    edges: tuple[np.ndarray, ...],
    terms: tuple[np.ndarray, ...],
) -> int:
    stem_keys, stem_cues, as_content = stems
    stem, sentence, sentence_weights = tokens
    table, in_slot = edges
    keys, counts, worth, content, turning, of_tokens = terms
    for own, cue in enumerate(stem_cues):
        keys[own + 1], worth[own + 1] = stem_keys[own], _worth(cue, as_content[own])
        content[own + 1], turning[own + 1] = cue & CONTENT > 0, cue & (NEGATION | STANCE) > 0
    size = 1 + len(stem_keys)
    for at in range(len(stem)):
        of_tokens[at, 0] = target = stem[at] + 1
        counts[target] += sentence_weights[sentence[at]]
        if at and sentence[at - 1] == sentence[at]:
            source = of_tokens[at - 1, 0]
            key = keys[source] * MIX + keys[target]
            slot = slot_for(table, key | np.uint64(1))
            if table[slot] == 0:
                table[slot], in_slot[slot], keys[size] = key | np.uint64(1), size, key
                worth[size], content[size] = (
                    _EDGE_WORTH * worth[source] * worth[target],
                    content[source] | content[target],
                )
                size += 1
            of_tokens[at, 1] = in_slot[slot]
            counts[in_slot[slot]] += sentence_weights[sentence[at]]
    return size


@kernel
def _worth(cue: int, as_content: float) -> float:
    """How much likelier people's own summaries are to use a word than the texts that they sum up."""
    if cue & (PERSONAL | FILLER):
        return 0.05
    if cue & (VAGUE | PROCEDURE):
        return 0.25
    if cue & STATES:
        return 2.2
    return as_content if cue & CONTENT else 0.7


def shares_of(counts: np.ndarray, unit: float, tokens: float) -> np.ndarray:
    """Each term's share of the tokens, discounted: a word used once says little of how often it would be again."""
    return np.maximum(counts - 0.3 * unit, 0.1 * counts) / tokens


def chances(shares: np.ndarray, worth: np.ndarray, content: np.ndarray, words: int) -> np.ndarray:
    """The chance that a summary of `words` words uses each term, given its share of the texts' tokens."""
    # Summaries dwell on the commonest subjects even more than the texts do.
    dwelling = np.where(content, np.sqrt(np.sqrt(shares / _USUAL_SHARE)), 1)
    expected = words * shares * worth * dwelling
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

    def restates(self, earlier: Iterable["Gist"]) -> bool:
        """Whether it holds most of an earlier sentence, whatever else it says."""
        return any(len(self.words & other.words) >= max(0.75 * len(other.words), 3) for other in earlier)

    def reverses(self, earlier: Iterable["Gist"]) -> bool:
        """Whether it is the words of an earlier sentence, turned another way."""
        return any(
            self.turns != other.turns and self.words - self.turns == other.words - other.turns for other in earlier
        )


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
