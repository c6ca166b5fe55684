"""Grouping points into themes: a nearest-neighbour graph, Leiden communities, and the choice of how fine to cut."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whisk_core.cluster.nearest import add_rows
from whisk_core.jit import in_threads, kernel
from whisk_core.text.table import unit

_NEIGHBOURS = 10
_WEAKEST_LINK = 0.1
RESOLUTIONS = (0.15, 0.4, 0.8, 1.2, 2.0, 3.5, 6.0, 10.0)
_USUAL_RESOLUTION = 0.9
_DOUBT = 0.006  # margin given up for each e-fold away from the usual resolution
_SURE = 5000  # texts at which that doubt is halved
_DETAIL = 0.007  # margin that an e-fold more themes are worth
_CHANCE = 0.22  # margin that small themes have by luck, for each theme a text
_JOIN_SHARE, _JOIN_GAIN = 0.04, 0.001
_CHANGE_MARGIN = 0.04  # a live stream changes resolution only for this much gain, since texts then change theme


@kernel
def _top_neighbours(similarities: np.ndarray, neighbours: np.ndarray, weights: np.ndarray) -> None:
    last = neighbours.shape[1] - 1
    for i in range(len(similarities)):
        for j in range(len(similarities)):
            value = similarities[i, j]
            if value > weights[i, last] and i != j:
                at = last
                while at and weights[i, at - 1] < value:
                    weights[i, at], neighbours[i, at] = weights[i, at - 1], neighbours[i, at - 1]
                    at -= 1
                weights[i, at], neighbours[i, at] = value, j


def group_sums(vectors: np.ndarray, weights: np.ndarray, labels: np.ndarray) -> np.ndarray:
    sums = np.zeros((labels.max(initial=-1) + 1, vectors.shape[1]), np.float32)
    add_rows(vectors, weights, labels.astype(np.int64), sums)
    return sums


@dataclass(frozen=True)
class Graph:
    directions: np.ndarray
    masses: np.ndarray

    @cached_property
    def links(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Sources, targets and weights, in both directions and in order. A mutual link weighs double."""
        count = len(self.masses)
        neighbours = np.full((count, _NEIGHBOURS), -1, np.int64)
        weights = np.full((count, _NEIGHBOURS), _WEAKEST_LINK, np.float32)
        _top_neighbours(self.directions @ self.directions.T, neighbours, weights)
        sources, places = np.nonzero(neighbours >= 0)
        targets, strengths = neighbours[sources, places], weights[sources, places].astype(np.float64) ** 2
        pairs, which = np.unique(
            np.concatenate([sources * count + targets, targets * count + sources]), return_inverse=True
        )
        return pairs // count, pairs % count, np.bincount(which, np.tile(strengths, 2))

    def communities(self, resolution: float, start: np.ndarray | None = None) -> np.ndarray:
        """A number for each point. Starting from the last partition keeps most points where they were."""
        import graspologic_native as native

        sources, targets, weights = self.links
        count = len(self.masses)
        labels = np.arange(count) + count  # a point with no link is alone
        if len(sources) and start is None:
            ends = np.searchsorted(sources, np.arange(count + 1))
            _, found = native.leiden_csr(
                ends, targets.astype(np.int32), weights, count, resolution, iterations=2, seed=1
            )
            labels[list(found)] = list(found.values())
        elif len(sources) and start is not None:
            start = np.unique(np.where(start < 0, start.max() + 1 + np.arange(count), start), return_inverse=True)[1]
            linked = np.unique(sources)
            start = np.unique(start[linked], return_inverse=True)[1]
            starting = dict(zip(map(str, linked.tolist()), start.tolist(), strict=True))
            _, named = native.leiden(self._named_links, starting, resolution, seed=1)
            labels[list(map(int, named))] = list(named.values())
        return np.unique(labels, return_inverse=True)[1]

    @cached_property
    def _named_links(self) -> list[tuple[str, str, float]]:
        sources, targets, weights = self.links
        once, names = sources < targets, np.arange(len(self.masses)).astype(str).astype(object)
        return list(zip(names[sources[once]], names[targets[once]], weights[once].tolist(), strict=True))

    def margin(self, labels: np.ndarray) -> float:
        """How much more a text is like the rest of its theme than like the next best theme, on average."""
        return self._margin(labels, self.directions @ group_sums(self.directions, self.masses, labels).T)

    def _margin(self, labels: np.ndarray, likeness: np.ndarray) -> float:
        """`likeness` is each point's summed cosine with each theme's texts."""
        masses, everyone, themes = self.masses, np.arange(len(labels)), likeness.shape[1]
        totals = np.maximum(np.bincount(labels, masses, themes), 1e-3).astype(np.float32)
        sizable = np.bincount(labels, minlength=themes) > 1
        own = (likeness[everyone, labels] - masses) / np.maximum(totals[labels] - masses, 1e-3)
        others = likeness * (sizable / totals)
        others[everyone, labels] = 0
        return float(np.average(np.where(sizable[labels], own - others.max(axis=1), 0), weights=masses))

    def join_halves(self, labels: np.ndarray) -> np.ndarray:
        """Leiden cuts a large subject into even parts. Join such neighbours while that widens the margin."""
        sums = group_sums(self.directions, self.masses, labels)
        likeness = self.directions @ sums.T
        while True:
            shares = np.bincount(labels, self.masses, len(sums)) / self.masses.sum()
            closeness = unit(sums) @ unit(sums).T - 2 * np.eye(len(sums))
            best, widest = None, self._margin(labels, likeness) + _JOIN_GAIN
            for keeper in np.flatnonzero(shares >= _JOIN_SHARE).tolist():
                leaver, joined = int(closeness[keeper].argmax()), likeness.copy()
                joined[:, keeper] += joined[:, leaver]
                if (
                    closeness[keeper, leaver] > 0
                    and (margin := self._margin(np.where(labels == leaver, keeper, labels), joined)) > widest
                ):
                    best, widest = (keeper, leaver, joined), margin
            if best is None:
                return labels
            keeper, leaver, likeness = best
            labels, sums[keeper], sums[leaver] = (
                np.where(labels == leaver, keeper, labels),
                sums[keeper] + sums[leaver],
                0,
            )


def choose(graph: Graph, start: np.ndarray | None, current: float | None) -> tuple[np.ndarray, float]:
    """The partition with the widest margin, less what chance would give, and its resolution."""
    graph.links  # noqa: B018 - built once, before the threads need it
    tried = [each for each in RESOLUTIONS if each * 40 <= max(len(graph.masses), 50)]

    def attempt(resolution: float) -> tuple[np.ndarray, float]:
        labels = graph.communities(resolution, start)
        themes, margin = max(1, np.count_nonzero(np.bincount(labels) > 1)), graph.margin(labels)
        size = graph.masses.sum()
        chance = _CHANCE * themes / size + _DOUBT * abs(np.log(resolution / _USUAL_RESOLUTION)) / (1 + size / _SURE)
        return labels, margin + _DETAIL * np.log(themes) - chance + _CHANGE_MARGIN * margin * (resolution == current)

    attempts = in_threads(attempt, tried)
    best = int(np.argmax([merit for _, merit in attempts]))
    return attempts[best][0], tried[best]


def aim_for(graph: Graph, wanted: int, start: np.ndarray | None, least_mass: float) -> tuple[np.ndarray, float]:
    """The coarsest partition with at least `wanted` themes, less the closest ones, which are joined."""

    def sizable(labels: np.ndarray) -> np.ndarray:
        return np.flatnonzero(np.bincount(labels, graph.masses) >= least_mass)

    resolution = 0.25
    labels = graph.communities(resolution, start)
    while len(sizable(labels)) < wanted and resolution < 4 * wanted:
        finer = graph.communities(resolution := resolution * 1.5, start)
        labels = max(labels, finer, key=lambda each: len(sizable(each)))
    themes = sizable(labels)
    sums = group_sums(graph.directions, graph.masses, labels)[themes]
    while len(themes) > wanted:
        likeness = unit(sums) @ unit(sums).T - 3 * np.eye(len(themes))
        keeper, leaver = np.unravel_index(likeness.argmax(), likeness.shape)
        labels[labels == themes[leaver]] = themes[keeper]
        sums[keeper] += sums[leaver]
        themes, sums = np.delete(themes, leaver), np.delete(sums, leaver, axis=0)
    return labels, resolution
