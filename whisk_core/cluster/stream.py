"""One stream's answers to its four inputs: add, remove, steer and tick."""

from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np

from whisk_core.cluster.block import Arrival
from whisk_core.cluster.board import Board, points_of
from whisk_core.cluster.clock import window_start
from whisk_core.cluster.grouping import Pace
from whisk_core.cluster.jobs import Dispatch
from whisk_core.cluster.model import Model
from whisk_core.cluster.pieces import Shelf
from whisk_core.cluster.steering import Steering
from whisk_core.cluster.tally import tally
from whisk_core.methods import grouping_of
from whisk_schemas.errors import NotFoundError, WhiskError
from whisk_schemas.inputs import Steer
from whisk_schemas.settings import Settings
from whisk_schemas.stages import Assignments, Job, Prepared, Receipt, Themes
from whisk_schemas.summary import Counts, Event

MAX_REASONS = 32


@dataclass
class Outcome:
    """What one input led to."""

    stream: str
    receipt: Receipt | None = None
    removed: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))  # deleted, replaced or expired seqs
    themes: Themes | None = None
    jobs: list[Job] = field(default_factory=list)
    assignments: Assignments | None = None
    events: list[Event] = field(default_factory=list)


class Head(msgspec.Struct):
    """The small part of the state that every input changes."""

    settings: Settings
    counters: tuple[int, int, int, int, Pace] = msgspec.field(default_factory=lambda: (0, 1, 0, 0, Pace()))
    redelivered: int = 0
    rejections: dict[str, int] = {}
    last_dates: list[float] = []
    stale: bool = True
    requote: list[int] = []
    dropped: bool = False


class Stream:
    def __init__(self, name: str, settings: Settings) -> None:
        self.name = name
        self.head = Head(settings)
        self.model = Model(settings)
        self.board = Board(name)
        self.steering = Steering()
        self.themes = Themes(name, 0, settings, Counts(), [])
        self._board_changed = True

    def add(self, prepared: Prepared) -> Outcome:
        batch, head, ledger = prepared.batch, self.head, self.model.ledger
        head.dropped, head.stale = False, head.stale or head.dropped or bool(batch.texts or batch.rejected)
        for rejection in batch.rejected:
            known = rejection.reason in head.rejections or len(head.rejections) < MAX_REASONS
            reason = rejection.reason if known else "other"
            head.rejections[reason] = head.rejections.get(reason, 0) + 1
        receipt = Receipt(self.name, np.full(len(batch.texts), -1, np.int64))
        outcome = Outcome(self.name, receipt)
        runs = [(i, i + 1) for i in range(len(batch.texts))] if batch.replace else [(0, len(batch.texts))]
        for start, stop in runs:
            if batch.replace:
                outcome.removed = np.append(outcome.removed, self.remove([batch.texts[start].id or ""]).removed)
            first_seq = ledger.next_seq
            ids, contents = prepared.stamps.ids.part(start, stop), prepared.content[start:stop]
            new, renamed = ledger.admit(ids, contents, live=batch.received is not None)
            head.redelivered += stop - start - len(new)
            receipt.seqs[start + new] = first_seq + np.arange(len(new))
            receipt.renamed.update(zip(ledger.rows["seq"][renamed].tolist(), ledger.ids(renamed), strict=True))
            self.model.add(Arrival(prepared, start + new, first_seq), self._times(prepared, start + new))
        return outcome

    def _times(self, prepared: Prepared, which: np.ndarray) -> np.ndarray:
        """A text with no time takes the middle one of the last three dates, so that one absurd date is not passed on.

        In a stream with no dates, it is dated on arrival.
        """
        times = prepared.stamps.times[which]
        dated, earlier = np.isfinite(times), self.head.last_dates
        dates = np.append(earlier, times[dated])
        self.head.last_dates = dates[-3:].tolist()
        last = (len(earlier) + np.cumsum(dated) - 1)[~dated]
        times[~dated] = np.nan if prepared.batch.received is None else prepared.batch.received
        if (known := last >= 0).any():
            times[np.flatnonzero(~dated)[known]] = np.median(
                dates[np.maximum(last[known, None] - np.arange(3), 0)], axis=1
            )
        return times

    def remove(self, ids: list[str]) -> Outcome:
        rows = np.unique([row for row in map(self.model.ledger.find, ids) if row >= 0]).astype(np.int64)
        return Outcome(self.name, removed=self._remove_rows(rows))

    def _remove_rows(self, rows: np.ndarray) -> np.ndarray:
        ledger = self.model.ledger
        if len(rows):
            self.model.remove(rows)
            kept = ledger.holds(np.array([each.seq for each in self.steering.verdicts], np.int64))
            self.steering.verdicts = [each for each, keep in zip(self.steering.verdicts, kept, strict=True) if keep]
            self.head.stale = True
            self._board_changed |= not kept.all()
        return ledger.rows["seq"][rows]

    def drop(self) -> Outcome:
        ledger, old, settings = self.model.ledger, self.board, self.head.settings
        removed = ledger.rows["seq"][~ledger.rows["gone"]]
        self.head, self.model, self.steering = Head(settings, stale=False, dropped=True), Model(settings), Steering()
        self.model.ledger.next_seq = self.model.ledger.shown = ledger.next_seq
        self.board = Board(self.name, old.version + 1, old.next_theme, old.next_event)
        self.themes, self._board_changed = (
            Themes(self.name, self.board.version, settings, Counts(), [], dropped=True),
            True,
        )
        return Outcome(self.name, removed=removed, themes=self.themes)

    def steer(self, steer: Steer) -> Outcome:
        if steer.action == "merge" and steer.into is None:
            raise WhiskError("a merge needs the theme to merge into")
        for theme in (steer.theme, steer.into) if steer.action == "merge" else (steer.theme,):
            if theme is None or self.steering.survivor(theme) not in self.board.born:
                raise NotFoundError(f"stream {self.name!r} has no theme {theme}")
        theme = self.steering.survivor(steer.theme)
        self.steering.apply(steer, self._quoted_seq(steer, theme) if steer.action in ("pin", "unpin", "reject") else -1)
        if steer.quote is not None:
            self.head.requote.append(theme)
        self.head.stale = self._board_changed = True
        return Outcome(self.name)

    def _quoted_seq(self, steer: Steer, theme: int) -> int:
        if steer.quote is None:
            raise WhiskError(f"to {steer.action} a quote, give the quote")
        row = self.model.ledger.find(steer.quote.id)
        if row < 0:
            raise NotFoundError(f"stream {self.name!r} has no text {steer.quote.id!r}")
        seq = int(self.model.ledger.rows["seq"][row])
        if steer.action == "pin" and theme not in self.steering.shown(self.board.themes_of(points_of(self.model, seq))):
            raise WhiskError(f"text {steer.quote.id!r} is not in theme {theme}")
        return seq

    def tick(self, now: float | None) -> Outcome:
        head, model, board, outcome = self.head, self.model, self.board, Outcome(self.name)
        if not head.stale:
            return outcome
        model.step()
        if head.settings.window:
            rows = model.ledger.rows
            kept = np.flatnonzero(~rows["gone"])
            times = rows["time"][kept]
            outcome.removed = self._remove_rows(kept[times < window_start(times, head.settings.window, now)])
        model.purge()
        model.samples.trim()

        board.version += 1
        in_slot = tally(model.ledger, model.slots.slot_of, model.slots.table.size)
        parents = board.regroup(model, self.steering, in_slot) if model.unsettled else {}
        theme_of_slot = self.steering.shown(model.slots.table["group"])
        outcome.assignments = board.announce(model, theme_of_slot)
        counted, total = board.count(model, self.steering, theme_of_slot)
        outcome.events = board.changes(model, self.steering, counted[:-1], parents)
        samples = Dispatch(model, theme_of_slot, in_slot.distinct[:-1])
        outcome.jobs = board.dispatch(samples, counted, set(head.requote))
        if model.needs_renumbering():
            board.renumber(model, theme_of_slot)

        kept_texts, unthemed, rejected = model.ledger.rows.size, counted[-1].count, sum(head.rejections.values())
        themed = int(total.count.sum()) - unthemed
        counts = Counts(
            kept_texts + head.redelivered + rejected,
            themed,
            unthemed,
            kept_texts - themed - unthemed,
            head.redelivered,
            rejected,
        )
        merged = {old: new for old, new in self.steering.forwards.items() if new in board.born}
        self.themes = outcome.themes = Themes(
            *(self.name, board.version, head.settings, counts, counted[:-1], counted[-1]),
            *(dict(sorted(head.rejections.items())), total.timeline, merged),
        )
        head.stale, head.requote, self._board_changed = False, [], True
        return outcome

    def assignments(self) -> Assignments:
        rows = self.model.ledger.rows
        kept = ~rows["gone"]
        seqs, themes = rows["seq"][kept], self.board.themes_of(rows["point"][kept])
        return Assignments(self.name, self.board.version, seqs, np.where(seqs < self.model.ledger.shown, themes, -1))

    def changes(self) -> dict[str, Any]:
        self.head.counters = self.model.counters()
        values = {"head": self.head} | self.model.changes()
        if self._board_changed:
            values["board"], self._board_changed = (self.board, self.steering, self.themes), False
        return values

    @classmethod
    def load(cls, shelf: Shelf, settings: Settings) -> "Stream":
        stream = cls(shelf.stream, settings)
        stream.head = head = shelf.take("head", Head)
        if head.dropped:  # only its counters are left, which suit any settings
            stream.model.resume(head.counters)
        else:
            _check_compatible(shelf.stream, head.settings, settings)
            stream.model.load(shelf, head.counters)
        stream.board, stream.steering, stream.themes = shelf.take("board", tuple[Board, Steering, Themes])
        stream._board_changed = False
        if head.settings != settings:
            if head.settings.themes != settings.themes or not stream.model.bounded:
                stream.model.reconsider()
            head.settings, head.stale, head.requote = settings, not head.dropped, list(stream.board.sent)
        return stream


def _check_compatible(name: str, stored: Settings, given: Settings) -> None:
    if stored.encoder != given.encoder:
        was, now = (f"the encoder {each.encoder!r}" if each.encoder else "no encoder" for each in (stored, given))
        raise WhiskError(f"stream {name!r} was stored with {was}, so it cannot go on with {now}")
    if (grouping_of(stored) is None) != (grouping_of(given) is None):
        raise WhiskError(
            f"stream {name!r} was stored with the method {stored.method!r}, which groups texts in another way than "
            f"{given.method!r}; keep that method, or start a new stream"
        )
