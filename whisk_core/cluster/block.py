"""Admitted texts wait here until the model next moves, and are then turned into unit vectors."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from whisk_core.cluster.frequencies import Frequencies
from whisk_core.cluster.points import Points
from whisk_core.cluster.vectors import add_rows, directions
from whisk_core.instructions import aligned
from whisk_core.jit import bare_kernel
from whisk_core.text.sums import DIMENSIONS
from whisk_core.text.table import unit, weigh
from whisk_schemas.inputs import Text
from whisk_schemas.stages import Prepared

_SIDE_ISSUE = 0.5  # a passage less like its whole text than this is about something else
_SIDE_WEIGHT = 0.3  # of such a passage, where a whole text weighs one


@dataclass(frozen=True)
class Arrival:
    """Texts of one batch that have consecutive seqs."""

    prepared: Prepared
    which: np.ndarray  # their places in the batch
    first_seq: int

    def cut(self, start: int, stop: int) -> "Arrival":
        return Arrival(self.prepared, self.which[start:stop], self.first_seq + start)


def texts_of(arrivals: list[Arrival], seqs: np.ndarray) -> list[Text]:
    """The texts with these ascending seqs."""
    found: list[Text] = []
    for arrival, own in zip(
        arrivals, np.split(seqs, seqs.searchsorted([each.first_seq for each in arrivals[1:]])), strict=True
    ):
        found += map(arrival.prepared.batch.texts.__getitem__, arrival.which[own - arrival.first_seq].tolist())
    return found


class Placed(NamedTuple):
    """The points of whole texts, and then of side issues."""

    seqs: np.ndarray
    points: np.ndarray
    spans: np.ndarray  # of the side issues


@dataclass(frozen=True)
class Units:
    """What points are made of: whole texts, and then the passages of the long ones."""

    vectors: np.ndarray
    seqs: np.ndarray  # of the whole texts
    owners: np.ndarray  # for each passage, the place of its text
    spans: np.ndarray

    def place_in(self, points: Points, first_seq: int) -> Placed:
        """Of the passages, only those count that stray from what their whole text is about."""
        wholes, passages = np.split(self.vectors, [len(self.seqs)])
        background = points.background(wholes)
        own = directions(wholes[self.owners], background)
        sides = np.flatnonzero(np.einsum("nd,nd->n", own, directions(passages, background)) < _SIDE_ISSUE)
        passages[: len(sides)] = passages[sides]
        weights = np.repeat(np.array([1, _SIDE_WEIGHT], np.float32), [len(wholes), len(sides)])
        found = points.learn(self.vectors[: len(weights)], weights, background, first_seq)
        return Placed(np.concatenate([self.seqs, self.seqs[self.owners[sides]]]), found, self.spans[sides])


class _Part(NamedTuple):
    """The chosen texts of one batch."""

    prepared: Prepared
    first: np.ndarray  # each text's range of passages
    stop: np.ndarray
    seqs: np.ndarray
    uses: np.ndarray  # of each word of the batch


@bare_kernel
def _count_words(words: np.ndarray, begins: np.ndarray, ends: np.ndarray, counts: np.ndarray) -> None:
    for run in range(len(begins)):
        for word in words[begins[run] : ends[run]]:
            counts[np.uint32(word)] += 1


class Block:
    """The waiting texts that are neither copies nor wordless. Nothing here depends on how they were batched."""

    def __init__(self, arrivals: list[Arrival], originals: np.ndarray) -> None:
        self._parts: list[_Part] = []
        for arrival in arrivals:
            prepared, offset = arrival.prepared, arrival.first_seq - arrivals[0].first_seq
            first, stop = prepared.passage_ends[arrival.which], prepared.passage_ends[arrival.which + 1]
            begins, ends = prepared.word_ends[first], prepared.word_ends[stop]
            chosen = np.flatnonzero(originals[offset : offset + len(first)] & (ends > begins))
            if len(chosen):
                uses = np.zeros(len(prepared.vocabulary.keys), np.int32)
                _count_words(prepared.words, begins[chosen], ends[chosen], uses)
                self._parts.append(_Part(prepared, first[chosen], stop[chosen], arrival.first_seq + chosen, uses))

    def __bool__(self) -> bool:
        return bool(self._parts)

    def count_words(self, frequencies: Frequencies) -> None:
        for part in self._parts:
            used = np.flatnonzero(part.uses)
            frequencies.add(part.prepared.vocabulary.keys[used], part.uses[used])
            frequencies.passages += int((part.stop - part.first).sum())

    def embed(self, frequencies: Frequencies) -> Units:
        seqs, encoded = np.concatenate([part.seqs for part in self._parts]), self._parts[0].prepared.vectors
        room = len(seqs) + sum(
            int(sizes[sizes > 1].sum()) for sizes in (part.stop - part.first for part in self._parts)
        )
        vectors = aligned(room, DIMENSIONS if encoded is None else encoded.shape[1], np.float32)
        done, end, owners, spans = 0, len(seqs), [], []
        for part in self._parts:
            long = np.flatnonzero(part.stop - part.first > 1)
            passages, owner = _ranges(part.first[long], part.stop[long])
            wholes, pieces = vectors[done : done + len(part.seqs)], vectors[end : end + len(passages)]
            _embed(part, frequencies, passages, long[owner], wholes, pieces)
            owners.append(done + long[owner])
            spans.append(part.prepared.spans[passages])
            done, end = done + len(wholes), end + len(pieces)
        return Units(vectors, seqs, np.concatenate(owners), np.concatenate(spans))


def _embed(
    part: _Part,
    frequencies: Frequencies,
    passages: np.ndarray,
    owners: np.ndarray,
    wholes: np.ndarray,
    pieces: np.ndarray,
) -> None:
    """Write the unit vectors of a part's texts, and of the passages of its long ones."""
    prepared, ends = part.prepared, part.prepared.word_ends
    if prepared.vectors is None:
        weights, used = np.zeros(len(part.uses), np.float32), np.flatnonzero(part.uses)
        weights[used] = frequencies.weights(prepared.vocabulary.keys[used], prepared.vocabulary.lengths[used])
        words = weigh(prepared.vocabulary, weights)
        words.sum_runs(prepared.words, ends[part.first], ends[part.stop], wholes)
        words.sum_runs(prepared.words, ends[passages], ends[passages + 1], pieces)
    else:
        wholes[:], pieces[:] = prepared.vectors[part.first], prepared.vectors[passages]
        wholes[owners] = 0
        add_rows(pieces, np.ones(len(pieces), np.float32), owners, wholes)
        wholes[owners] = unit(wholes[owners])


def _ranges(first: np.ndarray, stop: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every number in each range, and which range it is from."""
    owners = np.repeat(np.arange(len(first)), stop - first)
    return np.arange(len(owners)) + (stop - np.cumsum(stop - first))[owners], owners
