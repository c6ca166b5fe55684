"""The texts that a stream can quote from: a few for each point, or all of them for methods that group their own."""

from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec.structs import replace

from whisk_core.cluster.columns import Columns
from whisk_core.cluster.ledger import Ledger
from whisk_core.cluster.pieces import Shelf
from whisk_core.cluster.points import Slots
from whisk_schemas.inputs import Text

PER_POINT = 6
PER_NOWHERE = 24  # texts that are in no point
LONGEST_EXCERPT = 6000
_PAGE = 256
_SPARE = 100.0  # added to the rank of a second near-copy, which is only kept in case the first is deleted


class Samples:
    """A sample is a whole text (`end` is 0) or one of its passages. Rows are in order of seq, then of place."""

    def __init__(self, ledger: Ledger, slots: Slots, window: float | None, keep_all: bool) -> None:
        self.rows = Columns(seq=np.int64, start=np.int32, end=np.int32, point=np.int32, text=object)
        self._ledger, self._slots, self._window, self._keep_all = ledger, slots, window, keep_all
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

    def offer(self, seqs: np.ndarray, spans: np.ndarray, points: np.ndarray, text_of: Callable[[int], Text]) -> None:
        own, held = self.rows, self.rows.size
        seqs, points = np.concatenate([own["seq"], seqs]), np.concatenate([own["point"], points])
        starts, ends = np.concatenate([own["start"], spans[:, 0]]), np.concatenate([own["end"], spans[:, 1]])
        kept = np.arange(len(seqs)) if self._keep_all else self._choose(seqs, starts, ends, points)
        new = kept[kept >= held]
        new = new[np.lexsort((ends[new], seqs[new]))]
        if not self._keep_all:
            self._retain(np.isin(np.arange(held), kept, kind="table") if len(kept) else np.zeros(held, bool))
        texts = np.empty(len(new), object)
        for i, (seq, start, end) in enumerate(zip(*(each[new].tolist() for each in (seqs, starts, ends)), strict=True)):
            texts[i] = self._excerpt(text_of(seq), start, end)
        own.append(seq=seqs[new], start=starts[new], end=ends[new], point=points[new], text=texts)
        self._touch(seqs[new])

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
        sizes = np.bincount(in_order + 1)
        place = np.arange(len(order)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        return order[place < np.where(in_order < 0, PER_NOWHERE, PER_POINT)]

    def _excerpt(self, text: Text, start: int, end: int) -> Text:
        if end:
            return replace(text, text=text.text[start:end][:LONGEST_EXCERPT])
        if self._keep_all or len(text.text) <= LONGEST_EXCERPT:
            return text
        head = text.text[:LONGEST_EXCERPT]
        stop = max(head.rfind(mark) for mark in (". ", "\n", "。")) + 1
        return replace(text, text=head[:stop] if stop > LONGEST_EXCERPT // 2 else head.rsplit(" ", 1)[0])

    def _retain(self, kept: np.ndarray) -> None:
        self._touch(self.rows["seq"][~kept])
        self.rows.keep(kept)

    def _touch(self, seqs: np.ndarray) -> None:
        self._dirty.update((seqs // _PAGE).tolist())


def _repeats(values: np.ndarray) -> np.ndarray:
    """Whether each value has come before."""
    repeated = np.ones(len(values), bool)
    repeated[np.unique(values, return_index=True)[1]] = False
    return repeated
