"""One small row for each text that a stream keeps. It makes counts, assignments, windows and deletion exact."""

from typing import Any

import numpy as np

from whisk_core.cluster.admission import admit, build_index, id_keys, probe, suffix
from whisk_core.cluster.columns import Columns
from whisk_core.cluster.pieces import Shelf, pages_of
from whisk_core.hashing import table_size
from whisk_schemas.stamps import Ids

# In the point column, besides the ids of points. NOWHERE has words, but none to go by.
NOWHERE, EMPTY, WAITING = -1, -2, -3
_PAGE = 1024  # seqs to a stored page
_STORED = ("seq", "key", "number", "content", "fingerprint", "group", "point", "gone", "time", "id_length")


class Ledger:
    """Rows are in order of `seq`. A text's `group` is the seq of the first kept text among its copies."""

    def __init__(self) -> None:
        self.rows = Columns(
            **dict.fromkeys(("seq", "number", "group", "id_start"), np.int64),
            **dict.fromkeys(("key", "content", "fingerprint"), np.uint64),
            point=np.int32,
            copies=np.int32,  # the size of the group, on its first row
            gone=np.bool_,  # removed; the row is dropped at the next tick
            time=np.float64,
            id_length=np.uint16,
        )
        self.sides = Columns(group=np.int64, point=np.int32)  # the other passages of long texts, in order of group
        self.next_seq = 0
        self.next_number = 1
        self.shown = 0  # texts with a lower seq have been through a tick
        self.gone = 0
        self._id_bytes = bytearray()
        self._index = np.zeros(0, np.int32)
        self._dirty: set[int] = set()

    def row_of(self, seqs: Any) -> np.ndarray:
        """The row of each of these seqs, or of the next that the ledger has."""
        kept = self.rows["seq"]
        if len(kept) and kept[-1] - kept[0] == len(kept) - 1:  # without gaps there is nothing to search
            return np.minimum(np.maximum(np.subtract(seqs, kept[0]), 0), len(kept))
        return np.searchsorted(kept, seqs)

    def holds(self, seqs: np.ndarray) -> np.ndarray:
        """Whether each of these texts is still kept."""
        if not self.rows.size:
            return np.zeros(len(seqs), bool)
        rows = np.minimum(self.row_of(seqs), self.rows.size - 1)
        return (self.rows["seq"][rows] == seqs) & ~self.rows["gone"][rows]

    def admit(self, ids: Ids, contents: np.ndarray, live: bool) -> tuple[np.ndarray, np.ndarray]:
        """Add rows for the texts that are not redeliveries. Returns those texts' places, and the renumbered rows.

        A live service tells each sender the ids at once, so there no earlier text is renumbered.
        """
        rows, room, first = self.rows, self.rows.room, self.rows.size
        rows.reserve(len(contents))
        self._fit_index(first + len(contents))
        placed, displaced = np.empty(len(contents), np.int64), np.full(len(contents), -1, np.int64)
        self.next_number = admit(
            *(id_keys(ids), contents, self._index),
            *(room["key"], room["number"], room["content"], room["gone"]),
            *(first, first if live else int(self.row_of(self.shown)), self.next_number, placed, displaced),
        )
        new = np.flatnonzero(placed >= 0)
        seqs = self.next_seq + np.arange(len(new))
        lengths, data = np.diff(ids.ends), ids.data
        if len(new) < len(contents):
            lengths, data = lengths[new], data[np.repeat(placed >= 0, lengths)]
        starts = len(self._id_bytes) + np.cumsum(lengths) - lengths
        rows.append(seq=seqs, group=seqs, copies=1, id_start=starts, id_length=lengths)
        self._id_bytes += data.data
        self.next_seq += len(new)
        displaced = np.unique(displaced[(displaced >= 0) & (displaced < first)])
        self.touch(seqs)
        self.touch(rows["seq"][displaced])
        return new, displaced

    def find(self, text_id: str) -> int:
        """The row of the kept text with this id, or -1."""
        self._fit_index(self.rows.size)
        key = id_keys(Ids.of([text_id]))[0]
        return int(self._index[probe(self._index, self.rows.room["key"], self.rows.room["gone"], key)]) - 1

    def ids(self, rows: np.ndarray) -> list[str]:
        numbers, starts, lengths = (self.rows[name][rows] for name in ("number", "id_start", "id_length"))
        if (numbers > 0).all():
            return list(map(str, numbers.tolist()))
        found = Ids.gathered(np.frombuffer(self._id_bytes, np.uint8), starts, lengths).listed()
        for place in np.flatnonzero(numbers).tolist():
            number = numbers.item(place)
            found[place] = (
                str(number) if number > 0 else found[place] + suffix(self.rows["content"].item(rows[place])) * -number
            )
        return found

    def remove(self, rows: np.ndarray) -> None:
        self.rows["gone"][rows] = True
        self.gone += len(rows)
        self.touch(self.rows["seq"][rows])

    def purge(self) -> None:
        """Drop the removed rows. A group that lost its first text is led by its next."""
        kept = ~self.rows["gone"]
        ids = np.frombuffer(self._id_bytes, np.uint8)[np.repeat(kept, self.rows["id_length"])]
        leaderless = self.rows["seq"][~kept & (self.rows["group"] == self.rows["seq"])]
        self.touch(self.rows["seq"][~kept])
        self.rows.keep(kept)
        self._id_bytes = bytearray(ids.data)
        orphans = np.flatnonzero(np.isin(self.rows["group"], leaderless))
        old, first, which = np.unique(self.rows["group"][orphans], return_index=True, return_inverse=True)
        heirs = self.rows["seq"][orphans[first]]
        self.rows["group"][orphans] = heirs[which]
        self.touch(self.rows["seq"][orphans])
        groups = self.sides["group"]
        inherited = np.isin(groups, old)
        groups[inherited] = heirs[np.searchsorted(old, groups[inherited])]
        alive = np.flatnonzero(self.holds(groups))
        self.sides.keep(alive[np.argsort(groups[alive], kind="stable")])
        self.gone = 0
        self._derive()

    def touch(self, seqs: np.ndarray) -> None:
        """Note that the pages of these ascending seqs need storing."""
        self._dirty.update(pages_of(seqs, _PAGE))

    def changes(self) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for page in sorted(self._dirty):
            bounds = [page * _PAGE, (page + 1) * _PAGE]
            start, stop = self.row_of(bounds)
            values[f"ledger/{page}"] = None
            if stop > start:
                first = self.rows["id_start"][start]
                ids = bytes(self._id_bytes[first : first + int(self.rows["id_length"][start:stop].sum())])
                sides = self.sides.slice(*np.searchsorted(self.sides["group"], bounds))
                values[f"ledger/{page}"] = (self.rows.slice(start, stop, _STORED), sides, ids)
        self._dirty.clear()
        return values

    def load(self, shelf: Shelf) -> None:
        pages = shelf.take_all("ledger", tuple[dict[str, Any], dict[str, Any], bytes])
        self.rows.load([page[0] for page in pages])
        self.sides.load([page[1] for page in pages])
        self._id_bytes = bytearray(b"".join(page[2] for page in pages))
        self.gone = int(np.count_nonzero(self.rows["gone"]))
        self._derive()

    def _derive(self) -> None:
        rows = self.rows
        rows["id_start"][:] = np.cumsum(rows["id_length"], dtype=np.int64) - rows["id_length"]
        copied = rows["group"][rows["group"] != rows["seq"]]
        rows["copies"][:] = 1 + np.bincount(self.row_of(copied), minlength=rows.size)
        self._index = np.zeros(0, np.int32)

    def _fit_index(self, rows: int) -> None:
        if not rows * 3 < len(self._index) * 2:
            self._index = np.zeros(table_size(rows), np.int32)
            build_index(self._index, self.rows.room["key"], self.rows.room["gone"], self.rows.size)
