"""How common each word is in a stream, and so how much it weighs. Words are known by their keys alone."""

from typing import Any

import numpy as np

from whisk_core.hashing import KeyTable

MAX_WORDS = 1 << 16  # past this, the rarer half is forgotten
_LENGTH_POWER = 0.5
_IDF_POWER = 0.25
_RARE_PER_PASSAGE = 1 / 6000  # a word this rare counts half: it cannot tie texts together
_MOST_DAMPING = 2.0  # or the words of a new theme would never be heard in a long stream


class Frequencies:
    def __init__(self, keys: np.ndarray | None = None, counts: np.ndarray | None = None, passages: int = 0) -> None:
        self.passages = passages
        self._fill(
            np.zeros(0, np.uint64) if keys is None else keys, np.zeros(0, np.int64) if counts is None else counts
        )

    def add(self, keys: np.ndarray, counts: np.ndarray) -> None:
        if (self._words + len(keys)) * 3 > len(self._table.keys) * 2:
            self._fill(*self._entries(), room=len(keys))
        slots = self._table.slots(keys, insert=True)
        before = self._table.values.take(slots)
        self._words += len(keys) - int(np.count_nonzero(before))
        self._table.values[slots] = before + counts

    def trim(self) -> None:
        if self._words > MAX_WORDS:
            keys, counts = self._entries()
            kept = np.lexsort((keys, -counts))[: MAX_WORDS // 2]
            self._fill(keys[kept], counts[kept], room=MAX_WORDS // 2)

    def of(self, keys: np.ndarray) -> np.ndarray:
        return self._table.get(keys)

    def weights(self, keys: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        counts = np.maximum(self.of(keys), 1).astype(np.float32)
        idf = np.log(np.float32(self.passages + 2) / np.minimum(counts, np.float32(self.passages + 1)))
        damping = counts / (counts + np.float32(min(self.passages * _RARE_PER_PASSAGE, _MOST_DAMPING)))
        return lengths ** np.float32(_LENGTH_POWER - 1) * idf ** np.float32(_IDF_POWER) * damping

    def state(self) -> tuple[Any, Any, int]:
        keys, counts = self._entries()
        order = np.argsort(keys)
        return keys[order], counts[order], self.passages

    def _entries(self) -> tuple[np.ndarray, np.ndarray]:
        used = np.flatnonzero(self._table.keys)
        return self._table.keys[used], self._table.values[used]

    def _fill(self, keys: np.ndarray, counts: np.ndarray, room: int = 0) -> None:
        self._table, self._words = KeyTable(keys, counts, room), len(keys)
