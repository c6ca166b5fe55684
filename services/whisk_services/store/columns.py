"""One number for each text of a stream, stored as chunks of an array.

A regrouping can move a million texts, and ids arrive in no order. As indexed rows, either would rewrite much of
the database. As arrays, a million numbers are 4 MB, which is scanned in milliseconds.
"""

import sqlite3
from dataclasses import dataclass

import numpy as np

from whisk_services.store.layout import LAST_SEQ

CHUNK = 4096
ABSENT = -2
_CELL = np.dtype("<i4")


@dataclass(frozen=True)
class Cells:
    """A stream's whole column. A cell's place counts stored chunks only, so gaps cost nothing."""

    chunks: np.ndarray
    values: np.ndarray

    def seqs(self, chosen: np.ndarray) -> np.ndarray:
        places = np.flatnonzero(chosen)
        skipped = (self.chunks - np.arange(len(self.chunks))) * CHUNK
        return places + np.repeat(skipped, np.diff(np.searchsorted(places, np.arange(len(skipped) + 1) * CHUNK)))


@dataclass(frozen=True)
class Column:
    table: str

    def read(self, db: sqlite3.Connection, base: int) -> Cells:
        query = f"SELECT key, cells FROM {self.table} WHERE key BETWEEN ? AND ? ORDER BY key"
        rows = db.execute(query, (base, base + LAST_SEQ)).fetchall()
        chunks = np.array([key - base for key, _ in rows], np.int64)
        return Cells(chunks, np.frombuffer(b"".join(cells for _, cells in rows), _CELL))

    def get(self, db: sqlite3.Connection, base: int, seqs: np.ndarray) -> np.ndarray:
        values = np.empty(len(seqs), _CELL)
        for chunk, places in _by_chunk(seqs):
            values[places] = self._chunk(db, base + chunk)[seqs[places] % CHUNK]
        return values

    def set(self, db: sqlite3.Connection, base: int, seqs: np.ndarray, values: np.ndarray | int) -> None:
        values = np.broadcast_to(values, seqs.shape)
        for chunk, places in _by_chunk(seqs):
            cells = self._chunk(db, base + chunk)
            cells[seqs[places] % CHUNK] = values[places]
            if (cells == ABSENT).all():
                db.execute(f"DELETE FROM {self.table} WHERE key = ?", (base + chunk,))
            else:
                db.execute(
                    f"INSERT INTO {self.table} VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET cells = excluded.cells",
                    (base + chunk, cells.tobytes()),
                )

    def _chunk(self, db: sqlite3.Connection, key: int) -> np.ndarray:
        row = db.execute(f"SELECT cells FROM {self.table} WHERE key = ?", (key,)).fetchone()
        return np.frombuffer(row[0], _CELL).copy() if row else np.full(CHUNK, ABSENT, _CELL)


def _by_chunk(seqs: np.ndarray) -> list[tuple[int, np.ndarray]]:
    if not len(seqs):
        return []
    order = np.argsort(seqs, kind="stable")
    chunks, starts = np.unique(seqs[order] // CHUNK, return_index=True)
    return list(zip(chunks.tolist(), np.split(order, starts[1:]), strict=True))


THEMES = Column("theme_chunks")
ID_HASHES = Column("id_chunks")
