"""A stream's ledger and what is learnt from it. It moves every STEP texts and on demand, never at a batch's end."""

from functools import partial
from typing import Any

import numpy as np
from msgspec.structs import replace

from whisk_core.cluster.block import Arrival, Block, Placed, texts_of
from whisk_core.cluster.copies import Copies
from whisk_core.cluster.evidence import Evidence
from whisk_core.cluster.frequencies import Frequencies
from whisk_core.cluster.grouping import Pace, fits, regroup
from whisk_core.cluster.ledger import EMPTY, NOWHERE, WAITING, Ledger
from whisk_core.cluster.pieces import Shelf
from whisk_core.cluster.points import Points, Slots
from whisk_core.cluster.samples import Samples
from whisk_core.cluster.tally import Tally, tally
from whisk_core.methods import grouping_of
from whisk_core.preprocess import prepare
from whisk_schemas.inputs import Text, Texts
from whisk_schemas.settings import Settings
from whisk_schemas.stages import UNTHEMED

STEP = 8192
STEP_PASSAGES = 4 * STEP  # long texts move the model sooner, which bounds the memory of a step
_FEWEST_IDS_TO_RENUMBER = 1 << 15


class Model:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._group = grouping_of(settings)
        self.bounded = self._group is None  # or else each distinct text is a point, and the method groups them
        self.ledger = Ledger()
        self.frequencies = Frequencies()
        self.slots = Points() if self.bounded else Slots()
        self.samples = Samples(self.ledger, self.slots, settings.window)
        self.pace = Pace()
        self._copies = Copies(self.ledger)
        self._waiting: list[Arrival] = []
        self._load = 0
        self._stored_waiting: set[int] = set()
        self.moved = True  # since the points and words were last stored

    @property
    def unsettled(self) -> bool:
        """Whether texts have come or gone since the points were last grouped."""
        return self.pace.unsettled

    def reconsider(self) -> None:
        """Have the next tick group all points anew."""
        self.pace.note(self.ledger.rows.size)

    def add(self, arrival: Arrival, times: np.ndarray) -> None:
        """Take texts that the ledger has just admitted."""
        prepared, rows = arrival.prepared, self.ledger.rows
        new = slice(rows.size - len(arrival.which), rows.size)
        passages = np.diff(prepared.passage_ends)[arrival.which]
        rows["point"][new] = np.where(passages > 0, WAITING, EMPTY)
        rows["fingerprint"][new], rows["time"][new] = prepared.fingerprint[arrival.which], times
        loads = _loads(passages)
        while len(loads):
            taken = min(int(np.searchsorted(np.cumsum(loads), STEP_PASSAGES - self._load)) + 1, len(loads))
            self._waiting.append(arrival.cut(0, taken))
            self._load += int(loads[:taken].sum())
            arrival, loads = arrival.cut(taken, len(loads)), loads[taken:]
            if self._load >= STEP_PASSAGES:
                self.step()

    def step(self) -> None:
        """Give every waiting text its copy group and its point."""
        if not self._waiting:
            return
        arrivals, self._waiting, self._load, self.moved = self._waiting, [], 0, True
        ledger, rows, first_seq = self.ledger, self.ledger.rows, arrivals[0].first_seq
        sketches = np.concatenate([each.prepared.sketch.take(each.which, axis=0) for each in arrivals])
        first_row = int(ledger.row_of(first_seq))
        self._copies.group(first_row, sketches)
        seqs, groups, points = (rows[name][first_row : first_row + len(sketches)] for name in ("seq", "group", "point"))
        worded = points == WAITING
        originals = worded & (groups == seqs)
        placed = self._place(Block(arrivals, originals), seqs[originals], first_seq)

        wholes = len(placed.seqs) - len(placed.spans)
        points[worded] = NOWHERE
        points[placed.seqs[:wholes] - first_seq] = placed.points[:wholes]
        ledger.sides.append(group=placed.seqs[wholes:], point=placed.points[wholes:])
        leaders = ledger.row_of(groups[worded & ~originals])
        points[worded & ~originals] = rows["point"][leaders]
        np.add.at(rows["copies"], leaders, np.int32(1))
        ledger.touch(seqs)
        self.pace.note(int(np.count_nonzero(originals)))
        self.samples.offer(
            np.concatenate([seqs[worded], placed.seqs[wholes:]]),
            np.concatenate([np.zeros((np.count_nonzero(worded), 2), np.int32), placed.spans]),
            np.concatenate([points[worded], placed.points[wholes:]]),
            partial(texts_of, arrivals),
        )

    def _place(self, block: Block, originals: np.ndarray, first_seq: int) -> Placed:
        block.count_words(self.frequencies)
        seqs = originals[:0] if self.bounded else originals
        placed = Placed(seqs, len(self.slots.slot_of) + np.arange(len(seqs)), np.zeros((0, 2), np.int32))
        if not isinstance(self.slots, Points):
            self.slots.found(len(seqs))
        elif block:
            placed = block.embed(self.frequencies).place_in(self.slots, first_seq)
        self.frequencies.trim()
        return placed

    def remove(self, rows: np.ndarray) -> None:
        self.step()
        self.ledger.remove(rows)
        self.pace.note(len(rows))
        self.samples.forget_removed()

    def purge(self) -> None:
        """Let go of removed texts, and of the points that they leave empty."""
        if self.ledger.gone:
            self.ledger.purge()
            self._copies.reindex()
            left = tally(self.ledger, self.slots.slot_of, self.slots.table.size).mentions[:-1]
            self.slots.keep(left > 0)
            if isinstance(self.slots, Points):
                self.slots.shrink(left[left > 0])
            if not self.ledger.rows.size:
                self.frequencies, self.pace = Frequencies(), Pace(unsettled=True)
            self.moved = True

    def regroup(self, in_slot: Tally) -> np.ndarray:
        """A group number for each slot. The numbers mean nothing from one call to the next."""
        labels, self.pace.unsettled = np.full(self.slots.table.size, UNTHEMED, np.int64), False
        if len(labels) and isinstance(self.slots, Points):
            frequencies = None if self.settings.encoder else self.frequencies
            evidence = Evidence(self.slots, self.ledger, self.samples, in_slot, frequencies)
            return regroup(self.slots, evidence, self.pace, self.settings.themes)
        if len(labels) and self._group:
            samples = self.samples.rows
            ids = self.ledger.ids(self.ledger.row_of(samples["seq"]))
            texts = [replace(text, id=text_id) for text, text_id in zip(samples["text"], ids, strict=True)]
            # Copies share a slot, and the first of them decides.
            labels[self.slots.slots(samples["point"])[::-1]] = np.asarray(self._group(texts, self.settings))[::-1]
        return labels

    def fits(self, theme_of_slot: np.ndarray) -> np.ndarray:
        if isinstance(self.slots, Points) and len(theme_of_slot):
            return fits(self.slots.directions(self.slots.background()), self.slots.table["mass"], theme_of_slot)
        return np.ones(len(theme_of_slot), np.float32)

    def needs_renumbering(self) -> bool:
        spare = len(self.slots.slot_of) - self.slots.table.size
        return spare > max(_FEWEST_IDS_TO_RENUMBER, self.ledger.rows.size // 8)

    def renumber(self) -> None:
        """Forget the ids of merged points, which would otherwise pile up for ever."""
        for points in (self.ledger.rows["point"], self.ledger.sides["point"]):
            points[:] = np.where(points < 0, points, self.slots.slots(points))
        self.ledger.touch(self.ledger.rows["seq"])
        self.samples.renumber()
        self.slots.renumber()
        self.moved = True

    def counters(self) -> tuple[int, int, int, int, Pace]:
        return self.ledger.next_seq, self.ledger.next_number, self.ledger.shown, self._copies.written, self.pace

    def changes(self) -> dict[str, Any]:
        values = self.ledger.changes() | self._copies.changes() | self.samples.changes()
        if self.moved:
            values |= {"points": self.slots.state(), "words": self.frequencies.state()}
        waiting = {each.first_seq: each for each in self._waiting}
        values |= {f"waiting/{seq}": None for seq in sorted(self._stored_waiting - waiting.keys())}
        values |= {f"waiting/{seq}": _packed(each) for seq, each in waiting.items() if seq not in self._stored_waiting}
        self._stored_waiting, self.moved = set(waiting), False
        return values

    def resume(self, counters: tuple[int, int, int, int, Pace]) -> None:
        ledger = self.ledger
        ledger.next_seq, ledger.next_number, ledger.shown, self._copies.written, self.pace = counters

    def load(self, shelf: Shelf, counters: tuple[int, int, int, int, Pace]) -> None:
        self.resume(counters)
        self.ledger.load(shelf)
        self._copies.load(shelf)
        self.samples.load(shelf)
        self.slots.load(*shelf.take("points", tuple[Any, dict[str, Any]]))
        self.frequencies = Frequencies(*shelf.take("words", tuple[Any, Any, int]))
        for first_seq, texts, vectors in shelf.take_all("waiting", tuple[int, list[Text], Any]):
            prepared = prepare(Texts(shelf.stream, texts))
            prepared.vectors = vectors
            self._waiting.append(Arrival(prepared, np.arange(len(texts)), first_seq))
            self._load += int(_loads(np.diff(prepared.passage_ends)).sum())
        self._stored_waiting, self.moved = {each.first_seq for each in self._waiting}, False


def _loads(passages: np.ndarray) -> np.ndarray:
    return np.maximum(passages, STEP_PASSAGES // STEP)


def _packed(arrival: Arrival) -> tuple[int, list[Text], np.ndarray | None]:
    """Waiting texts are stored as they came, since their arrays are quickly made again. An encoder's are not."""
    prepared, vectors = arrival.prepared, arrival.prepared.vectors
    if vectors is not None:
        owners = np.repeat(np.arange(len(prepared.content)), np.diff(prepared.passage_ends))
        vectors = vectors[np.isin(owners, arrival.which)]
    return arrival.first_seq, [prepared.batch.texts[i] for i in arrival.which.tolist()], vectors
