"""Sending each theme's sample on to be quoted, when it has changed enough."""

from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from whisk_core.cluster.model import Model
from whisk_core.text.scan import scan
from whisk_schemas.stages import Excerpt, Job
from whisk_schemas.summary import Quote

MOST_EXCERPTS = 400
MOST_CHARACTERS = 300_000
_CHANGE_SHARE = 0.3  # texts that came plus those that went
_ALWAYS_BELOW = 60  # in a sample this small, every text may change the quotes


class Sent(msgspec.Struct):
    """A theme's latest job: its version, and for each excerpt its seq, point and a mark of its place and copies."""

    version: int
    seqs: Any
    points: Any
    marks: Any


class Dispatch:
    """The samples of a model at one tick, by theme."""

    def __init__(self, model: Model, theme_of_slot: np.ndarray, texts_in_slot: np.ndarray) -> None:
        self._model, ledger, samples = model, model.ledger, model.samples.rows
        self._rows = ledger.row_of(samples["seq"])
        self._slots = model.slots.slots(samples["point"])
        self._theme_of_slot = np.append(theme_of_slot, -1)
        self._themes = self._theme_of_slot[self._slots]
        self._groups = ledger.rows["group"][self._rows]
        self._copies = ledger.rows["copies"][ledger.row_of(self._groups)]
        self._ranks = model.samples.ranks(self._rows, samples["start"])
        sampled = np.bincount(self._slots + 1, minlength=len(texts_in_slot) + 1)[self._slots + 1]
        self._weights = np.maximum(np.append(texts_in_slot, 1)[self._slots] / sampled, 1)
        self._fits = np.append(model.fits(theme_of_slot), 0)[self._slots]

    def choose(self, theme: int) -> np.ndarray:
        """The samples for a theme's job: one for each text or form letter, whole where the theme is its main one."""
        samples = self._model.samples.rows
        own = np.flatnonzero(self._themes == theme)
        side = samples["end"][own] > 0
        own = own[np.lexsort((-self._fits[own], side))] if theme >= 0 else own[~side]
        own = own[np.unique(self._groups[own], return_index=True)[1]]
        if self._model.bounded:
            own = own[np.argsort(self._ranks[own] / np.sqrt(self._weights[own]), kind="stable")[:MOST_EXCERPTS]]
            own = own[np.cumsum([len(text.text) for text in samples["text"][own]]) <= MOST_CHARACTERS]
        return np.sort(own)

    def record(self, chosen: np.ndarray, version: int) -> Sent:
        samples = self._model.samples.rows
        marks = samples["seq"][chosen] << 25 | samples["end"][chosen].astype(np.int64) << 5
        return Sent(
            version,
            samples["seq"][chosen],
            samples["point"][chosen],
            marks | np.log2(self._copies[chosen]).astype(np.int64),
        )

    def is_stale(self, sent: Sent, fresh: Sent) -> bool:
        changed = len(np.setxor1d(sent.marks, fresh.marks, assume_unique=True))
        tolerated = _CHANGE_SHARE * len(fresh.marks) if len(fresh.marks) >= _ALWAYS_BELOW and self._model.bounded else 0
        return changed > tolerated or not self._model.ledger.holds(sent.seqs).all()

    def quotable(self, sent: Sent, theme: int) -> dict[int, int]:
        """The texts of the latest job that are still in the theme, with their numbers of copies."""
        ledger = self._model.ledger
        seqs = sent.seqs[self._theme_of_slot[self._model.slots.slots(sent.points)] == theme]
        copies = ledger.rows["copies"][ledger.row_of(ledger.rows["group"][ledger.row_of(seqs)])]
        return dict(zip(seqs.tolist(), copies.tolist(), strict=True))

    def job(self, stream: str, theme: int, version: int, chosen: np.ndarray, rejected: list[Quote]) -> Job:
        model, samples = self._model, self._model.samples.rows
        columns = (samples["seq"], samples["start"], self._copies, self._weights, self._fits)
        excerpts = [
            Excerpt(seq, text if text.id == text_id else replace(text, id=text_id), *rest)
            for text, text_id, seq, *rest in zip(
                samples["text"][chosen],
                model.ledger.ids(self._rows[chosen]),
                *(column[chosen].tolist() for column in columns),
                strict=True,
            )
        ]
        keys = np.sort(scan([each.source.text for each in excerpts]).keys[1:])
        counts = model.frequencies.of(keys).astype(np.int32)
        size = model.frequencies.passages
        return Job(
            stream, theme, version, model.settings, excerpts, size, keys[counts > 0], counts[counts > 0], rejected
        )
