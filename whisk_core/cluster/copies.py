"""Recognising copies (by fingerprint, among all kept texts) and near-copies (by sketch, among recent ones)."""

from typing import Any

import numpy as np

from whisk_core.cluster.admission import build_index, prefetch_probe, probe
from whisk_core.cluster.columns import Columns
from whisk_core.cluster.ledger import EMPTY, Ledger
from whisk_core.cluster.pieces import Shelf
from whisk_core.hashing import home, table_size
from whisk_core.instructions import prefetch
from whisk_core.jit import bare_kernel
from whisk_core.text.passages import SKETCH_BYTES

RECENT_SKETCHES = 1 << 15  # a campaign stays known for as long as it sends one letter in this many
_PAGE = 512
_BANDS = SKETCH_BYTES // 4
_SHARED_PERCENT = 72


@bare_kernel
def _file_sketch(bands: np.ndarray, place: int, band_index: np.ndarray, earlier: np.ndarray) -> None:
    """Enter a sketch under each of its bands, noting in `earlier` which sketch had that band before."""
    for band in range(_BANDS):
        value = np.int64(bands[place, band])
        earlier[band] = -1
        if value & 0xFFFF and value >> 16:  # mostly empty bands would match anything
            slot = _band_slot(value, band, band_index)
            if band_index[slot] >> 24 == value:
                earlier[band] = band_index[slot] & 0xFFFFFF
            band_index[slot] = value << 24 | place


@bare_kernel
def _band_slot(value: int, band: int, band_index: np.ndarray) -> int:
    return home(np.uint64(value * _BANDS + band), len(band_index))


@bare_kernel
def _look_ahead(
    row: int, text: int, bands: np.ndarray, fingerprints: np.ndarray, index: np.ndarray, band_index: np.ndarray
) -> None:
    """Ask memory for what the coming texts will need. Waiting for each place in turn would be most of the work."""
    prefetch_probe(index, fingerprints, fingerprints[row : row + len(bands) - text])
    coming = bands[min(text + 4, len(bands) - 1)]
    for band in range(_BANDS):
        prefetch(band_index, _band_slot(np.int64(coming[band]), band, band_index) * band_index.itemsize)


@bare_kernel
def _refile(bands: np.ndarray, places: np.ndarray, band_index: np.ndarray, earlier: np.ndarray) -> None:
    for place in places:
        _file_sketch(bands, place, band_index, earlier)


@bare_kernel
def _find_copies(
    first_row: int,
    sketches: np.ndarray,
    bands: np.ndarray,
    columns: tuple[np.ndarray, ...],
    index: np.ndarray,
    ring: np.ndarray,
    ring_bands: np.ndarray,
    ring_rows: np.ndarray,
    written: int,
    band_index: np.ndarray,
    earlier: np.ndarray,
) -> int:
    fingerprints, nobody, points, groups = columns
    for i in range(len(sketches)):
        row = first_row + i
        _look_ahead(first_row + i, i, bands, fingerprints, index, band_index)
        slot = probe(index, fingerprints, nobody, fingerprints[row])
        original = index[slot] - 1
        if original < 0:
            index[slot] = row + 1
            filled = 0
            for byte in range(SKETCH_BYTES - 1):
                filled += sketches[i, byte] != 0
            if filled:
                place = written % RECENT_SKETCHES
                written += 1
                ring_rows[place] = row
                for byte in range(SKETCH_BYTES):
                    ring[place, byte] = sketches[i, byte]
                _file_sketch(ring_bands, place, band_index, earlier)
                for band in range(_BANDS):
                    other = earlier[band]
                    if other < 0 or other == place or ring_bands[other, band] != ring_bands[place, band]:
                        continue
                    same = either = 0
                    for byte in range(SKETCH_BYTES):
                        used = (ring[place, byte] | ring[other, byte]) != 0
                        either += used
                        same += used & (ring[place, byte] == ring[other, byte])
                    alike = same * 100 >= either * _SHARED_PERCENT and ring[place, -1] == ring[other, -1]
                    if alike and ring_rows[other] >= 0:
                        original = ring_rows[other]
                        break
        if original >= 0 and points[row] != EMPTY:
            groups[row] = groups[original]
    return written


class Copies:
    def __init__(self, ledger: Ledger) -> None:
        self.written = 0
        self._ledger = ledger
        self._ring = Columns(sketch=(np.uint8, SKETCH_BYTES), seq=np.int64, row=np.int64)
        self._stored = 0
        self.reindex()

    def reindex(self) -> None:
        """To be called when the ledger's rows have moved."""
        self._index = np.zeros(0, np.int32)
        self._band_index = np.zeros(0, np.int64)
        seqs = self._ring["seq"]
        self._ring["row"][:] = np.where(np.isin(seqs, self._ledger.rows["seq"]), self._ledger.row_of(seqs), -1)

    def group(self, first_row: int, sketches: np.ndarray) -> None:
        """Set the groups of the rows from `first_row` on, one for each sketch."""
        rows, ring, count = self._ledger.rows, self._ring, len(sketches)
        # Removed texts still lead to their groups until the ledger is purged, since their copies may stay.
        columns = (rows["fingerprint"], np.zeros(rows.size, np.bool_), rows["point"], rows["group"])
        if not (first_row + count) * 3 < len(self._index) * 2:
            self._index = np.zeros(table_size(first_row + count), np.int32)
            build_index(self._index, columns[0], columns[1], first_row)
        ring.reserve(min(count, RECENT_SKETCHES - ring.size))
        bands, earlier = ring.room["sketch"].view(np.uint32), np.empty(_BANDS, np.int64)
        if len(self._band_index) != (size := table_size(_BANDS * min(self.written + count, RECENT_SKETCHES - 1))):
            self._band_index = np.zeros(size, np.int64)
            oldest_first = np.arange(self.written - ring.size, self.written) % RECENT_SKETCHES
            _refile(bands, oldest_first, self._band_index, earlier)
        before = self.written
        self.written = _find_copies(
            *(
                first_row,
                sketches,
                sketches.view(np.uint32),
                columns,
                self._index,
                ring.room["sketch"],
                bands,
                ring.room["row"],
            ),
            *(self.written, self._band_index, earlier),
        )
        ring.size = min(self.written, RECENT_SKETCHES)
        places = np.arange(before, self.written) % RECENT_SKETCHES
        ring["seq"][places] = rows["seq"][ring["row"][places]]

    def changes(self) -> dict[str, Any]:
        fresh = np.arange(max(self._stored, self.written - RECENT_SKETCHES), self.written) % RECENT_SKETCHES
        self._stored = self.written
        return {
            f"sketches/{page}": self._ring.slice(page * _PAGE, (page + 1) * _PAGE, ("sketch", "seq"))
            for page in np.unique(fresh // _PAGE).tolist()
        }

    def load(self, shelf: Shelf) -> None:
        self._ring.load(shelf.take_all("sketches", dict[str, Any]))
        self._stored = self.written
        self.reindex()
