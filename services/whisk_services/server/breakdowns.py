"""Breakdowns of a stored stream. A seq's text never changes, so each is read once for a field and remembered."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from whisk_core.breakdown import field_value, tally
from whisk_core.extensions import annotate
from whisk_schemas.inputs import Texts
from whisk_schemas.settings import make_settings
from whisk_schemas.summary import Summary
from whisk_services.server.limits import MAX_BREAKDOWNS
from whisk_services.store import Snapshot


class FieldValues:
    """One field of one stream, as a code for each seq."""

    def __init__(self, field: str) -> None:
        self._field = field
        self._with_extension = make_settings(by=(field,))
        self._lock = threading.Lock()
        self._forget()

    def _forget(self) -> None:
        self._seqs = np.empty(0, np.int64)
        self._codes = np.empty(0, np.int64)
        self._code_of: dict[str | None, int] = {None: 0}

    def count(self, snapshot: Snapshot) -> dict[int, dict[str | None, int]]:
        """For each theme, how many texts have each value."""
        with self._lock:
            codes, values = self._codes_of(snapshot), list(self._code_of)
        pairs, counts = np.unique(snapshot.themes.astype(np.int64) * len(values) + codes, return_counts=True)
        by_theme: dict[int, dict[str | None, int]] = defaultdict(dict)
        for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True):
            theme, code = divmod(pair, len(values))
            by_theme[theme][values[code]] = count
        return by_theme

    def _codes_of(self, snapshot: Snapshot) -> np.ndarray:
        seqs = snapshot.seqs
        if len(self._code_of) > 2 * len(seqs) + 1:  # Mostly values of texts that have gone.
            self._forget()
        known = np.isin(seqs, self._seqs, assume_unique=True)
        codes = np.zeros(len(seqs), np.int64)
        codes[known] = self._codes[np.isin(self._seqs, seqs, assume_unique=True)]
        for texts in snapshot.batches(seqs[~known]):
            places = np.searchsorted(seqs, [kept.seq for kept in texts])
            batch = annotate(Texts(snapshot.summary.stream, [kept.source for kept in texts]), self._with_extension)
            values = (field_value(text, self._field) for text in batch.texts)
            codes[places] = [self._code_of.setdefault(value, len(self._code_of)) for value in values]
            known[places] = True
        self._seqs, self._codes = seqs[known], codes[known]
        return codes


class Breakdowns:
    def __init__(self) -> None:
        self._values = lru_cache(2 * MAX_BREAKDOWNS)(lambda stream, field: FieldValues(field))

    def add(self, summary: Summary, snapshot: Snapshot, fields: Sequence[str]) -> Summary:
        counts = {field: self._values(summary.stream, field).count(snapshot) for field in fields}
        themes = [
            replace(theme, breakdown={field: tally(counts[field][theme.id]) for field in fields})
            for theme in summary.themes
        ]
        return replace(summary, themes=themes)
