"""The bounded model: at most MAX_POINTS tight groups of texts, learnt in one pass."""

from typing import Any

import numpy as np

from whisk_core.cluster.columns import Columns
from whisk_core.cluster.nearest import nearest
from whisk_core.cluster.vectors import add_rows, ascending, directions
from whisk_core.text.table import unit
from whisk_schemas.stages import UNTHEMED

MAX_POINTS = 3328
_YOUTH = 6  # texts a point, up to which a stream is young
_OLD_SHARE = 0.75  # of the points, which is all that a stream needs once each stands for many texts
_MERGE_SHARE = 0.15  # of the points, merged away at once when they overflow: finding partners is the costly part
_SAME = 0.9  # a text this close to a point never founds another
_LOST = 0.18  # a point this far from all others is let go, not merged: its texts stay unthemed
_FOUNDERS = (160, 1536)  # of each round's texts, those that fit worst found points: this many in old and young streams
_SETTLED = (0.6, 0.8)  # a text that fits this well is not compared with the new points
_NURSERY = 192  # lonely points that are spared, since they may be the start of a theme
_NURSERY_SPAN = 200_000  # texts after which a point that has gained nothing is spared no more
_BACKGROUND_DOUBT = 40  # a few texts' mean is their subject, not their background, so less of it is taken away
_CROSSING = 4  # a merge across two themes moves texts, so it costs this many times more


class Slots:
    """Where each point id leads, and which group each slot is in. When points merge, both ids lead to one slot."""

    def __init__(self, **columns: Any) -> None:
        self.slot_of = np.zeros(0, np.int32)  # -1 for a point that was let go
        self.table = Columns(group=np.int32, **columns)

    def found(self, count: int, **columns: Any) -> None:
        self.slot_of = np.concatenate([self.slot_of, self.table.size + np.arange(count, dtype=np.int32)])
        self.table.append(group=np.full(count, UNTHEMED), **columns)

    def slots(self, points: np.ndarray) -> np.ndarray:
        """The slot of each point id, or -1 for a text that has none."""
        return np.where(points < 0, -1, self.slot_of.take(points, mode="clip")) if len(self.slot_of) else points * 0 - 1

    def keep(self, kept: np.ndarray, heirs: np.ndarray | None = None) -> None:
        """Free all other slots. Their ids lead to their heirs, or nowhere."""
        moved = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1).astype(np.int32)
        if heirs is not None:
            moved[:-1] = np.where(kept, moved[:-1], moved[heirs])
        self.slot_of = moved[self.slot_of]
        self.table.keep(kept)

    def renumber(self) -> None:
        """Make each point's id its slot. The caller rewrites the ids that it holds."""
        self.slot_of = np.arange(self.table.size, dtype=np.int32)

    def state(self) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        return self.slot_of, self.table.slice(0, self.table.size)

    def load(self, slot_of: np.ndarray, columns: dict[str, np.ndarray]) -> None:
        self.slot_of, self.table.room, self.table.size = slot_of, columns, len(columns["group"])


class Points(Slots):
    def __init__(self) -> None:
        # `sum` is of unit vectors, `mass` is their weight, and `fed` is the seq at which the point last grew.
        super().__init__(sum=(np.float32, 1), mass=np.float32, fed=np.int64, id=np.int32)

    def background(self, arriving: np.ndarray | None = None) -> np.ndarray:
        """The direction that the stream's texts share. Its squared length is how much of that is to be taken out."""
        total, mass = self.table["sum"].sum(axis=0), self.table["mass"].sum()
        if arriving is not None and self._is_young():
            total, mass = total + arriving.sum(axis=0), mass + len(arriving)
        return (unit(total) * np.sqrt(mass / (mass + _BACKGROUND_DOUBT))).astype(np.float32)

    def directions(self, background: np.ndarray) -> np.ndarray:
        return directions(self.table["sum"], background)

    def learn(self, vectors: np.ndarray, weights: np.ndarray, background: np.ndarray, seq: int) -> np.ndarray:
        """Put each unit vector in a point, and return the points' ids."""
        if not self.table.size:
            self.table.room["sum"] = np.zeros((0, vectors.shape[1]), np.float32)
        ids, start = np.empty(len(vectors), np.int32), 0
        while start < len(vectors):
            mass = float(self.table["mass"].sum())
            most = int(np.interp(mass / MAX_POINTS, (_YOUTH, 4 * _YOUTH), (MAX_POINTS, _OLD_SHARE * MAX_POINTS)))
            founders = max(_FOUNDERS[self._is_young()], most - self.table.size)
            part = slice(start, start + max(founders, int(mass / 4)))
            ids[part] = self._round(vectors[part], weights[part], background, founders, seq)
            start = part.stop
            if self.table.size > most:
                while (excess := self.table.size - int(most * (1 - _MERGE_SHARE))) > most // 50:
                    self._merge(background, seq, excess)
        return ids

    def renumber(self) -> None:
        super().renumber()
        self.table["id"][:] = self.slot_of

    def shrink(self, passages: np.ndarray) -> None:
        """After removals, no point weighs more than the passages that are left in it."""
        scale = np.minimum(1, passages / self.table["mass"]).astype(np.float32)
        self.table["sum"][:] *= scale[:, None]
        self.table["mass"][:] *= scale

    def _is_young(self) -> bool:
        return bool(self.table["mass"].sum() < _YOUTH * MAX_POINTS)

    def _round(
        self, vectors: np.ndarray, weights: np.ndarray, background: np.ndarray, founders: int, seq: int
    ) -> np.ndarray:
        table = self.table
        slots, fits = nearest(vectors, self.directions(background), background)
        misfits, doubtful = np.flatnonzero(fits < _SAME), np.zeros(0, np.int64)
        if len(misfits) > founders:
            # The very worst may start a theme. A spread of the others stands for whatever is new in bulk.
            worst, half = misfits[ascending(fits[misfits])], founders // 2
            doubtful = worst[half : max(founders, int(np.count_nonzero(fits < _SETTLED[self._is_young()])))]
            spread = doubtful[np.arange(founders - half) * len(doubtful) // (founders - half)]
            misfits = np.sort(np.append(worst[:half], spread))
        pointing = directions(vectors[misfits], background)
        leaders, followed = np.unique(_first_alike(pointing), return_inverse=True)
        founder, fit = nearest(vectors[doubtful], pointing[leaders], background)
        better = fit > fits[doubtful]
        slots[doubtful[better]], slots[misfits] = table.size + founder[better], table.size + followed
        self.found(len(leaders), sum=0, mass=0, id=len(self.slot_of) + np.arange(len(leaders)))
        add_rows(vectors, weights, slots, table["sum"])
        table["mass"][:] += np.bincount(slots, weights, table.size).astype(np.float32)
        table["fed"][slots] = seq
        return table["id"][slots]

    def _merge(self, background: np.ndarray, seq: int, excess: int) -> None:
        """Merge the pairs that lose least by it (Ward's cost), each lighter point into its nearest."""
        table, mass = self.table, self.table["mass"]
        pointing = self.directions(background)
        partner, similarity = nearest(pointing, pointing)
        cost = (1 - similarity) * mass * mass[partner] / (mass + mass[partner])
        groups = table["group"]
        cost[(groups != groups[partner]) & (np.minimum(groups, groups[partner]) >= 0)] *= _CROSSING
        loneliness = 1 - similarity - (seq - table["fed"]) / _NURSERY_SPAN
        cost[ascending(-loneliness)[:_NURSERY]] += 1e9
        heirs = _pair_off(ascending(cost), partner, excess)
        leaving = np.flatnonzero(heirs >= 0)
        heirs[leaving[(similarity[leaving] < _LOST) & (mass[leaving] <= 2)]] = -1
        givers = leaving[heirs[leaving] >= 0]
        takers = heirs[givers]
        heavier = (groups[givers] >= 0) & ((mass[givers] > mass[takers]) | (groups[takers] < 0))
        table["group"][takers[heavier]] = table["group"][givers[heavier]]
        add_rows(table["sum"][givers], np.ones(len(givers), np.float32), takers, table["sum"])
        np.add.at(mass, takers, mass[givers])
        np.maximum.at(table["fed"], takers, table["fed"][givers])
        kept = np.ones(table.size, bool)
        kept[leaving] = False
        self.keep(kept, heirs)


def _pair_off(cheapest_first: np.ndarray, partner: np.ndarray, wanted: int) -> np.ndarray:
    """Each leaving point's heir, or -1. Only the cheapest are tried, and no point both gives and takes."""
    heirs: dict[int, int] = {}
    takers: set[int] = set()
    tried = cheapest_first[: wanted * 3 // 2 + 8]
    for giver, taker in zip(tried.tolist(), partner[tried].tolist(), strict=True):
        if len(heirs) < wanted and giver not in takers and taker not in heirs:
            heirs[giver] = taker
            takers.add(taker)
    result = np.full(len(partner), -1)
    result[list(heirs)] = list(heirs.values())
    return result


def _first_alike(pointing: np.ndarray) -> np.ndarray:
    """For each vector, the first that is all but the same. Left apart, twins would be each other's only neighbours."""
    first = np.arange(len(pointing))
    twins = np.flatnonzero(nearest(pointing, pointing)[1] >= _SAME)
    if len(twins):
        first[twins] = twins[(pointing[twins] @ pointing[twins].T >= _SAME).argmax(axis=1)]
    return first[first]
