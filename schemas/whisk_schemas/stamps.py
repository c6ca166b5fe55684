"""The ids and times of a batch's texts as arrays, so that the clusterer need not visit each text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from whisk_schemas.inputs import Text


@dataclass(frozen=True)
class Ids:
    """Ids end to end in UTF-8. No id is an empty one."""

    data: np.ndarray
    ends: np.ndarray  # offsets into `data`, from 0

    @classmethod
    def of(cls, ids: Sequence[str]) -> "Ids":
        joined, ends = "".join(ids), np.zeros(len(ids) + 1, np.int64)
        parts = ids if joined.isascii() else [each.encode("utf-8", "surrogatepass") for each in ids]
        np.cumsum(np.fromiter(map(len, parts), np.int64, len(ids)), out=ends[1:])
        return cls(np.frombuffer(joined.encode("utf-8", "surrogatepass"), np.uint8), ends)

    @classmethod
    def gathered(cls, data: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> "Ids":
        ends = np.zeros(len(starts) + 1, np.int64)
        np.cumsum(lengths, out=ends[1:])
        return cls(data[np.repeat(starts - ends[:-1], lengths) + np.arange(ends[-1])], ends)

    def listed(self) -> list[str]:
        """Parted by a byte between them that UTF-8 never uses."""
        parted = np.insert(self.data, self.ends[1:], 0xFF).tobytes()
        if self.data.max(initial=0) < 0x80:
            return parted.decode("latin-1").split("\xff")[:-1]
        return [each.decode("utf-8", "surrogatepass") for each in parted.split(b"\xff")[:-1]]

    def part(self, start: int, stop: int) -> "Ids":
        return Ids(self.data[self.ends[start] : self.ends[stop]], self.ends[start : stop + 1] - self.ends[start])


@dataclass(frozen=True)
class Stamps:
    ids: Ids
    times: np.ndarray  # NaN for none

    @classmethod
    def of(cls, texts: Sequence[Text]) -> "Stamps":
        ids, times = Ids.of([text.id or "" for text in texts]), [text.time for text in texts]
        return cls(ids, np.full(len(times), np.nan) if times.count(None) == len(times) else np.array(times, float))
