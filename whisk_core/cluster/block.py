"""Admitted texts wait here until the model next moves, and are then turned into unit vectors."""

from dataclasses import dataclass

import numpy as np

from whisk_core.cluster.frequencies import Frequencies
from whisk_core.cluster.nearest import add_rows, directions
from whisk_core.jit import bare_kernel
from whisk_core.text.table import DIMENSIONS, sum_runs, unit
from whisk_schemas.inputs import Text
from whisk_schemas.stages import Prepared

_SIDE_ISSUE = 0.5  # a passage less like its whole text than this is about something else


@dataclass(frozen=True)
class Arrival:
    """Texts of one batch that have consecutive seqs."""

    prepared: Prepared
    which: np.ndarray  # their places in the batch
    first_seq: int

    def text(self, seq: int) -> Text:
        return self.prepared.batch.texts[self.which[seq - self.first_seq]]

    def cut(self, start: int, stop: int) -> "Arrival":
        return Arrival(self.prepared, self.which[start:stop], self.first_seq + start)


@dataclass(frozen=True)
class Units:
    """What points are made of: whole texts, or passages of long ones."""

    vectors: np.ndarray
    seqs: np.ndarray
    spans: np.ndarray  # zeros for a whole text


@bare_kernel
def _count_words(words: np.ndarray, begins: np.ndarray, ends: np.ndarray, counts: np.ndarray) -> None:
    for run in range(len(begins)):
        for word in words[begins[run] : ends[run]]:
            counts[word] += 1


class Block:
    """The waiting texts that are neither copies nor wordless. Nothing here depends on how they were batched."""

    def __init__(self, arrivals: list[Arrival], originals: np.ndarray) -> None:
        self._parts = []
        for arrival in arrivals:
            prepared, offset = arrival.prepared, arrival.first_seq - arrivals[0].first_seq
            first, stop = prepared.passage_ends[arrival.which], prepared.passage_ends[arrival.which + 1]
            worded = prepared.word_ends[stop] > prepared.word_ends[first]
            chosen = np.flatnonzero(originals[offset : offset + len(first)] & worded)
            if len(chosen):
                self._parts.append((prepared, first[chosen], stop[chosen], arrival.first_seq + chosen))

    def __bool__(self) -> bool:
        return bool(self._parts)

    def count_words(self, frequencies: Frequencies) -> None:
        for prepared, first, stop, _ in self._parts:
            counts = np.zeros(len(prepared.vocabulary.keys), np.int64)
            _count_words(prepared.words, prepared.word_ends[first], prepared.word_ends[stop], counts)
            used = np.flatnonzero(counts)
            frequencies.add(prepared.vocabulary.keys[used], counts[used])
            frequencies.passages += int((stop - first).sum())

    def embed(self, frequencies: Frequencies) -> tuple[Units, Units]:
        """The whole texts, and the passages of the long ones, as unit vectors."""
        seqs, encoded = np.concatenate([part[3] for part in self._parts]), self._parts[0][0].vectors
        dimensions = DIMENSIONS if encoded is None else encoded.shape[1]
        wholes, done, found = np.empty((len(seqs), dimensions), np.float32), 0, []
        for prepared, first, stop, own_seqs in self._parts:
            out, ends = wholes[done : done + len(first)], prepared.word_ends
            long = np.flatnonzero(stop - first > 1)
            passages, owners = _ranges(first[long], stop[long])
            if prepared.vectors is None:
                weights = frequencies.weights(prepared.vocabulary)
                parts = np.empty((len(passages), dimensions), np.float32)
                sum_runs(prepared.vocabulary, prepared.words, ends[first], ends[stop], weights, out)
                sum_runs(prepared.vocabulary, prepared.words, ends[passages], ends[passages + 1], weights, parts)
            else:
                out[:], parts = prepared.vectors[first], prepared.vectors[passages].astype(np.float32)
                out[long] = 0
                add_rows(parts, np.ones(len(parts), np.float32), long[owners], out)
                out[long] = unit(out[long])
            found.append((parts, own_seqs[long[owners]], prepared.spans[passages]))
            done += len(first)
        spans = np.zeros((len(seqs), 2), np.int32)
        return Units(wholes, seqs, spans), Units(*map(np.concatenate, zip(*found, strict=True)))


def side_issues(wholes: Units, passages: Units, background: np.ndarray) -> Units:
    """The passages that stray from what their whole text is about."""
    own = directions(wholes.vectors[np.searchsorted(wholes.seqs, passages.seqs)], background)
    apart = np.einsum("nd,nd->n", own, directions(passages.vectors, background)) < _SIDE_ISSUE
    return Units(passages.vectors[apart], passages.seqs[apart], passages.spans[apart])


def _ranges(first: np.ndarray, stop: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every number in each range, and which range it is from."""
    owners = np.repeat(np.arange(len(first)), stop - first)
    return np.arange(len(owners)) + (stop - np.cumsum(stop - first))[owners], owners
