"""A table of numpy columns that grows at its end."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np


class Columns:
    def __init__(self, **dtypes: Any) -> None:
        self.size = 0
        self.room = {name: np.zeros(0, dtype) for name, dtype in dtypes.items()}  # whole arrays, spare rows too

    def __getitem__(self, name: str) -> np.ndarray:
        return self.room[name][: self.size]

    def reserve(self, more: int) -> None:
        for name, column in self.room.items():
            if self.size + more > len(column):
                # Rows that are never written take no memory, so a generous step costs little.
                self.room[name] = np.empty((2 * self.size + more, *column.shape[1:]), column.dtype)
                self.room[name][: self.size] = column[: self.size]

    def append(self, **values: Any) -> None:
        """Add rows. The first value gives their number, and columns left out are the caller's to fill."""
        count = len(next(iter(values.values())))
        self.reserve(count)
        for name, value in values.items():
            self.room[name][self.size : self.size + count] = value
        self.size += count

    def keep(self, rows: np.ndarray) -> None:
        """Keep only these rows, given as a mask or as numbers."""
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        for name, column in self.room.items():
            self.room[name] = np.empty((len(rows) * 4 // 3, *column.shape[1:]), column.dtype)  # it will grow again
            column.take(rows, axis=0, out=self.room[name][: len(rows)], mode="clip")
        self.size = len(rows)

    def slice(self, start: int, stop: int, names: Sequence[str] = ()) -> dict[str, np.ndarray]:
        return {name: self[name][start:stop] for name in names or self.room}

    def load(self, parts: Sequence[Mapping[str, np.ndarray]]) -> None:
        if parts:
            self.append(**{name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
