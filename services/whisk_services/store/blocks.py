"""A stream's texts, a block of neighbours to a row: a line that lists their seqs, then a line of JSON for each."""

import sqlite3
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping

import msgspec

from whisk_services.store.layout import LAST_SEQ
from whisk_services.store.sealing import seal, unseal

BLOCK_BYTES = 31_000


class TextBlocks:
    """A block's key is its first seq. It covers every seq up to the next block's."""

    def __init__(self, db: sqlite3.Connection, base: int) -> None:
        self._db = db
        self._base = base

    def lines(self, seqs: list[int], worth_reading: Callable[[bytes], bool] = bool) -> Iterator[tuple[int, bytes]]:
        """The kept ones of these rising seqs, each with its JSON, from the blocks whose content is worth reading."""
        for _, content, covered in self._covering(seqs):
            if worth_reading(content):
                block = _by_seq(content)
                yield from ((seq, block[seq]) for seq in covered if seq in block)

    def change(self, lines: Mapping[int, bytes | None]) -> None:
        """Put JSON under seqs. None removes."""
        for key, content, covered in self._covering(sorted(lines)):
            block = _by_seq(content)
            for seq in covered:
                if (line := lines[seq]) is None:
                    block.pop(seq, None)
                else:
                    block[seq] = line
            self._db.execute("DELETE FROM text_blocks WHERE key = ?", (key,))
            self._db.executemany("INSERT INTO text_blocks VALUES (?, ?)", self._rows(block))

    def _covering(self, seqs: list[int]) -> Iterator[tuple[int | None, bytes, list[int]]]:
        """Each block that covers some of these rising seqs: its key, its content and those seqs."""
        start, end_key = 0, self._base + LAST_SEQ
        while start < len(seqs):
            key, blob, following = self._db.execute(
                """SELECT key, content, (SELECT min(key) FROM text_blocks WHERE key > ?2 AND key <= ?3)
                FROM (SELECT max(key) AS found FROM text_blocks WHERE key BETWEEN ?1 AND ?2)
                LEFT JOIN text_blocks ON key = found""",
                (self._base, self._base + seqs[start], end_key),
            ).fetchone()
            end = bisect_left(seqs, (following or end_key) - self._base, start + 1)
            yield key, unseal(blob) if blob else b"[]", seqs[start:end]
            start = end

    def _rows(self, block: dict[int, bytes]) -> Iterator[tuple[int, bytes]]:
        seqs: list[int] = []
        size = 0
        for seq in sorted(block):
            if seqs and size + len(block[seq]) > BLOCK_BYTES:
                yield self._row(block, seqs)
                seqs, size = [], 0
            seqs.append(seq)
            size += len(block[seq])
        if seqs:
            yield self._row(block, seqs)

    def _row(self, block: dict[int, bytes], seqs: list[int]) -> tuple[int, bytes]:
        return self._base + seqs[0], seal(b"\n".join([msgspec.json.encode(seqs), *map(block.__getitem__, seqs)]))


def _by_seq(content: bytes) -> dict[int, bytes]:
    listed, *lines = content.split(b"\n")
    return dict(zip(msgspec.json.decode(listed), lines, strict=True))
