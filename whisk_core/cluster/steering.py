"""What people have decided about a stream's themes, and where merged ids lead."""

import msgspec
import numpy as np

from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Steer
from whisk_schemas.summary import Quote

MAX_LABEL_CHARACTERS = 200
MAX_VERDICTS = 2000
MAX_FORWARDS = 10_000  # past this, the oldest merged ids lead nowhere


class Verdict(msgspec.Struct):
    seq: int
    quote: Quote
    pinned: bool  # or else rejected


class Steering(msgspec.Struct):
    labels: dict[int, str] = {}
    hidden: list[int] = []
    joined: dict[int, int] = {}  # groups that live on in the model, but are shown as another theme
    forwards: dict[int, int] = {}  # every merged id, to its survivor
    verdicts: list[Verdict] = []

    def steered(self) -> set[int]:
        pinned = {each.quote.theme for each in self.verdicts if each.pinned and each.quote.theme is not None}
        return {*self.labels, *self.hidden, *self.joined, *self.joined.values(), *pinned}

    def survivor(self, theme: int) -> int:
        return self.forwards.get(theme, theme)

    def shown(self, groups: np.ndarray) -> np.ndarray:
        """The theme under which each group is shown."""
        themes = groups.copy()
        for group, theme in self.joined.items():
            themes[groups == group] = theme
        return themes

    def forward(self, theme: int, survivor: int) -> None:
        self.forwards = {old: survivor if new == theme else new for old, new in self.forwards.items()} | {
            theme: survivor
        }
        if len(self.forwards) > MAX_FORWARDS:
            del self.forwards[next(iter(self.forwards))]

    def apply(self, steer: Steer, seq: int) -> None:
        """Carry out a decision whose themes exist. `seq` is that of its quote's text."""
        theme = self.survivor(steer.theme)
        if steer.action == "rename":
            self._rename(theme, (steer.label or "").strip())
        elif steer.action in ("hide", "show"):
            self.hidden = [each for each in self.hidden if each != theme] + [theme] * (steer.action == "hide")
        elif steer.action == "merge" and steer.into is not None:
            self._merge(theme, self.survivor(steer.into))
        elif steer.quote is not None:
            quote = msgspec.structs.replace(steer.quote, theme=theme, pinned=steer.action == "pin")
            others = [
                each
                for each in self.verdicts
                if (each.seq, each.quote.start, each.quote.end) != (seq, quote.start, quote.end)
            ]
            if len(others) >= MAX_VERDICTS:
                raise WhiskError(f"a stream can have at most {MAX_VERDICTS:,} pinned and rejected quotes")
            self.verdicts = others + [Verdict(seq, quote, quote.pinned)] * (steer.action != "unpin")

    def _rename(self, theme: int, label: str) -> None:
        if len(label) > MAX_LABEL_CHARACTERS:
            raise WhiskError(f"a label can have at most {MAX_LABEL_CHARACTERS} characters")
        self.labels.pop(theme, None)
        if label:
            self.labels[theme] = label

    def _merge(self, theme: int, into: int) -> None:
        if theme == into:
            raise WhiskError(f"theme {theme} cannot be merged into itself")
        self.joined = {group: into if shown == theme else shown for group, shown in self.joined.items()} | {theme: into}
        self.forward(theme, into)
        if theme in self.labels:
            self.labels.setdefault(into, self.labels.pop(theme))
        self.hidden = [each for each in self.hidden if each != theme]
        for verdict in self.verdicts:
            if verdict.quote.theme == theme:
                verdict.quote = msgspec.structs.replace(verdict.quote, theme=into)
