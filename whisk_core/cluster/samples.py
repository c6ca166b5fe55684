"""The texts that a stream can quote from: a few for each point, or all of them for methods that group their own."""

from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec.structs import replace

from whisk_core.cluster.columns import Columns
from whisk_core.cluster.ledger import Ledger
from whisk_core.cluster.pieces import Shelf, pages_of
from whisk_core.cluster.points import Points, Slots
from whisk_core.cluster.vectors import ascending
from whisk_core.text.characters import lengths_of
from whisk_schemas.inputs import Text

PER_POINT = 6
PER_NOWHERE = 24  # texts that are in no point
LONGEST_EXCERPT = 6000
_PAGE = 256
_OVERFULL = 1.5
_SPARE = 100.0  # added to the rank of a second near-copy, which is only kept in case the first is deleted


class Samples:
    """A sample is a whole text (`end` is 0) or one of its passages. Rows are in order of seq, then of place."""

    def __init__(self, ledger: Ledger, slots: Slots, window: float | None) -> None:
        self.rows = Columns(seq=np.int64, start=np.int32, end=np.int32, point=np.int32, text=object)
        self._ledger, self._slots, self._window, self._keep_all = ledger, slots, window, not isinstance(slots, Points)
        self._dirty: set[int] = set()

    def ranks(self, rows: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """Lower is kept first: by lot, but campaigns before single texts and, in a window, recent before old."""
        ledger = self._ledger.rows
        leaders = rows.copy()
        copied = ledger["group"][rows] != ledger["seq"][rows]
        leaders[copied] = self._ledger.row_of(ledger["group"][rows[copied]])
        lots = (ledger["fingerprint"][leaders] + starts.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)) / 2.0**64
        ranks = lots / ledger["copies"][leaders].astype(float) ** 2
        if self._window:
            ranks -= np.nan_to_num(ledger["time"][rows] // (self._window / 4))
        return ranks

    def offer(
        self, seqs: np.ndarray, spans: np.ndarray, points: np.ndarray, texts_of: Callable[[np.ndarray], list[Text]]
    ) -> None:
        """Take the texts that stand a chance of being kept. `trim` settles which are."""
        new = np.arange(len(seqs))
        if isinstance(self._slots, Points):
            new = np.flatnonzero(self._chances(seqs, spans[:, 0], self._slots.slots(points)))
        new = new[np.lexsort((spans[new, 1], seqs[new]))]
        wholes = texts_of(seqs[new])
        texts, long = (
            np.fromiter(wholes, object, len(new)),
            lengths_of([each.text for each in wholes]) > LONGEST_EXCERPT,
        )
        for i in np.flatnonzero(long | (spans[new, 1] > 0)).tolist():
            texts[i] = self._excerpt(wholes[i], *spans[new[i]].tolist())
        self.rows.append(seq=seqs[new], start=spans[new, 0], end=spans[new, 1], point=points[new], text=texts)
        self._touch(seqs[new])
        if self.rows.size > _OVERFULL * (PER_POINT * self._slots.table.size + PER_NOWHERE):
            self.trim()

    def trim(self) -> None:
        if not self._keep_all:
            kept = np.zeros(self.rows.size, bool)
            kept[self._choose(*(self.rows[name] for name in ("seq", "start", "end", "point")))] = True
            self._touch(self.rows["seq"][~kept])
            self.rows.keep(kept)

    def _chances(self, seqs: np.ndarray, starts: np.ndarray, slots: np.ndarray) -> np.ndarray:
        """Of a point's m texts, those kept have ranks below about PER_POINT / m."""
        if self._window:
            return np.ones(len(seqs), bool)
        held = np.bincount(self._slots.slots(self.rows["point"]) + 1, minlength=self._slots.table.size + 1)[slots + 1]
        rows = self._ledger.row_of(seqs)
        masses = np.append(self._slots.table["mass"], rows.max(initial=0) / 100)[slots]
        ranks = self.ranks(rows, starts)
        return (ranks * masses < PER_POINT) | (
            (held < PER_POINT // 2) & (ranks * np.bincount(slots + 1)[slots + 1] < 4 * PER_POINT)
        )

    def forget_removed(self) -> None:
        """Before the ledger is purged. Where another kept text has the very same words, it takes over the sample."""
        ledger, own = self._ledger, self.rows
        alive = ledger.holds(own["seq"])
        if alive.all():
            return
        self._touch(own["seq"][~alive])
        if not self._keep_all:
            contents = ledger.rows["content"][ledger.row_of(own["seq"])]
            twins = np.flatnonzero(np.isin(ledger.rows["content"], contents[~alive]))
            twins = twins[~ledger.rows["gone"][twins]]
            twin_of = dict(zip(ledger.rows["content"][twins].tolist(), twins.tolist(), strict=True))
            for i in np.flatnonzero(~alive).tolist():
                if (twin := twin_of.get(int(contents[i]))) is not None:
                    own["seq"][i], own["text"][i], alive[i] = ledger.rows["seq"][twin], Text(own["text"][i].text), True
                    self._touch(own["seq"][i : i + 1])
        order = np.flatnonzero(alive)
        own.keep(order[np.lexsort((own["end"][order], own["seq"][order]))])

    def spokesmen(self, most: int) -> tuple[list[str], np.ndarray]:
        """Up to `most` texts of each point, and their slots."""
        slots = self._slots.slots(self.rows["point"])
        order = np.flatnonzero(slots >= 0)
        order = order[ascending(slots[order])]
        order = order[_places(slots[order]) < most]
        return [each.text for each in self.rows["text"][order]], slots[order]

    def renumber(self) -> None:
        self.rows["point"][:] = self._slots.slots(self.rows["point"])
        self._touch(self.rows["seq"])

    def changes(self) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for page in sorted(self._dirty):
            start, stop = np.searchsorted(self.rows["seq"], [page * _PAGE, (page + 1) * _PAGE])
            columns = self.rows.slice(start, stop)
            texts = columns.pop("text").tolist()
            values[f"samples/{page}"] = (columns, texts) if texts else None
        self._dirty.clear()
        return values

    def load(self, shelf: Shelf) -> None:
        pages = shelf.take_all("samples", tuple[dict[str, Any], list[Text]])
        self.rows.load([columns | {"text": np.fromiter(texts, object, len(texts))} for columns, texts in pages])

    def _choose(self, seqs: np.ndarray, starts: np.ndarray, ends: np.ndarray, points: np.ndarray) -> np.ndarray:
        ledger, rows = self._ledger.rows, self._ledger.row_of(seqs)
        ranks, slots = self.ranks(rows, starts), self._slots.slots(points)
        copied = ledger["group"][rows] != seqs
        family = np.flatnonzero((copied | (ledger["copies"][rows] > 1)) & (ends == 0))
        family = family[np.argsort(ranks[family], kind="stable")]
        repeated = _repeats(ledger["content"][rows[family]])
        ranks[family[_repeats(ledger["group"][rows[family]])]] += _SPARE
        wanted = np.ones(len(seqs), bool)
        wanted[family[repeated]] = False
        order = np.flatnonzero(wanted)
        order = order[np.argsort(ranks[order], kind="stable")]
        order = order[np.argsort(slots[order].astype(np.int16), kind="stable")]
        in_order = slots[order]
        return order[_places(in_order) < np.where(in_order < 0, PER_NOWHERE, PER_POINT)]

    def _excerpt(self, text: Text, start: int, end: int) -> Text:
        if end:
            return replace(text, text=text.text[start:end][:LONGEST_EXCERPT])
        if self._keep_all:
            return text
        head = text.text[:LONGEST_EXCERPT]
        stop = max(head.rfind(mark) for mark in (". ", "\n", "。")) + 1
        return replace(text, text=head[:stop] if stop > LONGEST_EXCERPT // 2 else head.rsplit(" ", 1)[0])

    def _touch(self, seqs: np.ndarray) -> None:
        self._dirty.update(pages_of(seqs, _PAGE))


def _places(slots: np.ndarray) -> np.ndarray:
    """For ascending slots, how many of the same come before each."""
    sizes = np.bincount(slots + 1)
    return np.arange(len(slots)) - np.repeat(np.cumsum(sizes) - sizes, sizes)


def _repeats(values: np.ndarray) -> np.ndarray:
    """Whether each value has come before."""
    repeated = np.ones(len(values), bool)
    repeated[np.unique(values, return_index=True)[1]] = False
    return repeated
