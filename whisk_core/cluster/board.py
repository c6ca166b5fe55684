"""What a stream has made known: its themes' ids and counts, who is in which, and what changed at each tick."""

from typing import Any

import msgspec
import numpy as np

from whisk_core.cluster.clock import rising
from whisk_core.cluster.identity import carry_ids
from whisk_core.cluster.jobs import Dispatch, Sent
from whisk_core.cluster.ledger import WAITING
from whisk_core.cluster.model import Model
from whisk_core.cluster.steering import Steering
from whisk_core.cluster.tally import Tally, tally
from whisk_core.methods import NOISE
from whisk_schemas.stages import UNTHEMED, Assignments, Job, ThemeCounts
from whisk_schemas.summary import Event, Quote

_NEW_FOR = (50, 0.1)  # a theme is new for this many texts, or this share of the stream


class Board(msgspec.Struct):
    stream: str
    version: int = 0
    next_theme: int = 1
    next_event: int = 1
    theme_of_point: Any = msgspec.field(default_factory=lambda: np.zeros(0, np.int32))  # as last announced
    born: dict[int, int] = {}  # each shown theme, and the seq at which it appeared; -1 for the first ones
    rising: list[int] = []
    noise: int | None = None
    sent: dict[int, Sent] = {}

    def event(self, kind: Any, theme: int, count: int, other: int | None = None) -> Event:
        self.next_event += 1
        return Event(self.stream, self.next_event - 1, self.version, kind, theme, count, other)

    def themes_of(self, points: np.ndarray) -> np.ndarray:
        """The announced theme of each point id."""
        unknown = max(int(points.max(initial=0)) + 1 - len(self.theme_of_point), 0) - WAITING  # and the negative ids
        return np.pad(self.theme_of_point, (0, unknown), constant_values=UNTHEMED)[points]

    def regroup(self, model: Model, steering: Steering, in_slot: Tally) -> dict[int, int | None]:
        """Give the model's slots their lasting groups. Returns the theme that each new one split from."""
        slots, texts, labels = model.slots, in_slot.mentions[:-1], model.regroup(in_slot)
        before = slots.table["group"].copy()
        lineage = carry_ids(before, labels, texts, self.next_theme, steering.steered())
        slots.table["group"][:], self.next_theme, model.moved = lineage.groups, lineage.next_id, True
        self._hold_pinned(model, steering, before)
        noise = lineage.groups[labels == NOISE]
        self.noise = int(noise[0]) if len(noise) else None
        for theme, survivor in lineage.ended.items():
            if survivor is not None:
                steering.forward(theme, steering.survivor(survivor))
        return lineage.born

    def _hold_pinned(self, model: Model, steering: Steering, before: np.ndarray) -> None:
        """A pinned quote's text stays in its theme."""
        for verdict in steering.verdicts:
            if verdict.pinned:
                slots = model.slots.slots(points_of(model, verdict.seq))
                slots = slots[slots >= 0]
                held = slots[steering.shown(before[slots]) == verdict.quote.theme]
                model.slots.table["group"][held] = before[held]

    def announce(self, model: Model, theme_of_slot: np.ndarray) -> Assignments:
        """The texts that are new or have moved."""
        ledger, points = model.ledger, model.ledger.rows["point"]
        fresh = np.append(theme_of_slot, UNTHEMED).astype(np.int32)[model.slots.slot_of]
        moved = np.append(fresh != self.themes_of(np.arange(len(fresh))), [False] * -WAITING)  # for the negative ids
        first_new = int(ledger.row_of(ledger.shown))
        old = np.flatnonzero(moved[points[: first_new if moved[: len(self.theme_of_point)].any() else 0]])
        seqs, points = (np.concatenate([column[old], column[first_new:]]) for column in (ledger.rows["seq"], points))
        self.theme_of_point, ledger.shown = fresh, ledger.next_seq
        return Assignments(self.stream, self.version, seqs, self.themes_of(points))

    def changes(
        self, model: Model, steering: Steering, themes: list[ThemeCounts], parents: dict[int, int | None]
    ) -> list[Event]:
        """Mark the themes that are new or rising, and tell what has happened since the last tick."""
        counts, events, seq = {each.id: each.count for each in themes}, [], model.ledger.next_seq
        for theme in self.born:
            if theme not in counts:
                survivor = steering.survivor(theme)
                merged = survivor in counts
                events.append(
                    self.event("merged", theme, counts[survivor], survivor) if merged else self.event("faded", theme, 0)
                )
        known, first = set(self.born), not self.born and self.version <= 1
        for each in themes:
            if each.id not in self.born:
                parent = parents.get(each.id)
                parent = steering.survivor(parent) if parent is not None else None
                events.append(self.event("born" if parent is None else "split", each.id, each.count, parent))
                self.born[each.id] = -1 if first or parent is not None else seq
            if each.rising and each.id not in self.rising and (each.id in known or parents.get(each.id)):
                events.append(self.event("surging", each.id, each.count))
            age = seq - self.born[each.id]
            each.new = self.born[each.id] >= 0 and age <= max(_NEW_FOR[0], _NEW_FOR[1] * model.ledger.rows.size)
        self.born = {theme: self.born[theme] for theme in sorted(counts)}
        self.rising = [each.id for each in themes if each.rising]
        return events

    def count(self, model: Model, steering: Steering, theme_of_slot: np.ndarray) -> tuple[list[ThemeCounts], Tally]:
        """The ranked themes, then the unthemed texts."""
        ids = np.unique(theme_of_slot[theme_of_slot != UNTHEMED])
        bins = np.where(self.theme_of_point == UNTHEMED, -1, np.searchsorted(ids, self.theme_of_point))
        total = tally(model.ledger, bins, len(ids), with_trends=True)
        # Order of arrival is time only in a live stream, not in a file.
        timed = total.timeline is not None and (total.timeline.axis == "time" or self.version > 1)
        columns = (total.count, total.distinct, total.mentions, total.trends, rising(total.trends) & timed)
        themes = [
            ThemeCounts(
                *(theme, count, distinct, mentions, 0, {}, trend),
                rising=rises,
                noise=theme == self.noise,
                label=steering.labels.get(theme),
                hidden=theme in steering.hidden,
                pinned=_quotes(steering, theme, pinned=True),
                rejected=_quotes(steering, theme, pinned=False),
            )
            for theme, count, distinct, mentions, trend, rises in zip(
                [*ids.tolist(), UNTHEMED], *(column.tolist() for column in columns), strict=True
            )
        ]
        ranked = sorted(
            themes[:-1], key=lambda each: (each.noise, -each.distinct, -each.count, -each.mentions, each.id)
        )
        return [*ranked, themes[-1]], total

    def dispatch(self, samples: Dispatch, themes: list[ThemeCounts], again: set[int]) -> list[Job]:
        """The jobs that are due. Each theme learns which job its quotes must come from."""
        jobs, sent = [], {}
        for theme in themes:
            chosen = samples.choose(theme.id)
            last, fresh = self.sent.get(theme.id), samples.record(chosen, self.version)
            if last is None or theme.id in again or samples.is_stale(last, fresh):
                last = fresh
                jobs.append(samples.job(self.stream, theme.id, self.version, chosen, theme.rejected))
            sent[theme.id], theme.job, theme.sample = last, last.version, samples.quotable(last, theme.id)
        self.sent = sent
        return jobs

    def renumber(self, model: Model, theme_of_slot: np.ndarray) -> None:
        for each in self.sent.values():
            each.points = model.slots.slots(each.points)
        model.renumber()
        self.theme_of_point = theme_of_slot.astype(np.int32)


def points_of(model: Model, seq: int) -> np.ndarray:
    """The points of a kept text and of its passages."""
    ledger = model.ledger
    row = ledger.row_of(seq)
    start, stop = np.searchsorted(ledger.sides["group"], ledger.rows["group"][row] + np.arange(2))
    return np.append(ledger.rows["point"][row], ledger.sides["point"][start:stop])


def _quotes(steering: Steering, theme: int, pinned: bool) -> list[Quote]:
    """A rejected quote is rejected wherever its text goes."""
    return [
        each.quote for each in steering.verdicts if each.pinned == pinned and (each.quote.theme == theme or not pinned)
    ]
