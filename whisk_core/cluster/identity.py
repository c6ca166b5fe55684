"""Lasting theme ids: each new group takes the id of the old one that it shares most texts with."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from whisk_schemas.stages import UNTHEMED

_LEAST_OVERLAP = 0.25  # of the old theme; with less, its id would change its meaning


@dataclass
class Lineage:
    groups: np.ndarray  # each slot's lasting id
    next_id: int
    born: dict[int, int | None] = field(default_factory=dict)  # and the theme that it split from
    ended: dict[int, int | None] = field(default_factory=dict)  # and the theme that it merged into


def carry_ids(
    before: np.ndarray, labels: np.ndarray, texts: np.ndarray, next_id: int, steered: Collection[int]
) -> Lineage:
    """Name the groups in `labels` after those in `before`. A theme that a person has steered is never merged away."""
    old_ids, old = np.unique(before, return_inverse=True)
    new_ids, new = np.unique(labels, return_inverse=True)
    pairs, which = np.unique(old * len(new_ids) + new, return_inverse=True)
    shared = np.bincount(which, texts)
    old_sizes, new_sizes = np.bincount(old, texts), np.bincount(new, texts)
    names: dict[int, int] = {}
    taken: set[int] = set()
    heir: dict[int, int | None] = {}
    parent: dict[int, int | None] = {}
    for at in np.argsort(-shared, kind="stable").tolist():
        was, now = divmod(int(pairs[at]), len(new_ids))
        old_id = int(old_ids[was])
        if old_id != UNTHEMED:
            heir.setdefault(old_id, now if new_ids[now] != UNTHEMED else None)
        if new_ids[now] == UNTHEMED:
            continue
        parent.setdefault(now, old_id if old_id != UNTHEMED and shared[at] * 2 > new_sizes[now] else None)
        if (
            old_id != UNTHEMED
            and old_id not in taken
            and now not in names
            and shared[at] >= _LEAST_OVERLAP * old_sizes[was]
        ):
            names[now] = old_id
            taken.add(old_id)

    held = np.isin(before, [each for each in steered if each not in taken])
    remaining = np.bincount(new[~held], minlength=len(new_ids))
    lineage = Lineage(before, next_id)
    for now in np.argsort(-new_sizes, kind="stable").tolist():
        if new_ids[now] != UNTHEMED and now not in names and remaining[now]:
            names[now] = lineage.next_id
            lineage.born[lineage.next_id] = parent[now]
            lineage.next_id += 1
    named = np.array([names.get(now, UNTHEMED) for now in range(len(new_ids))], np.int32)
    lineage.groups = np.where(held, before, named[new])
    alive = set(np.unique(lineage.groups).tolist())
    for old_id, into in heir.items():
        if old_id not in alive:
            lineage.ended[old_id] = names.get(into) if into is not None else None
    return lineage
