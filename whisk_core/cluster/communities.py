"""A nearest-neighbour graph of points, its Leiden communities, and how well a partition separates them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whisk_core.cluster.vectors import add_rows
from whisk_core.jit import bare_kernel

_NEIGHBOURS = 10
_WEAKEST_LINK = 0.1


@bare_kernel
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


@bare_kernel
def connect(sources: np.ndarray, targets: np.ndarray, parts: np.ndarray) -> None:
    """Spread the lowest number through each connected part."""
    changed = True
    while changed:
        changed = False
        for link in range(len(sources)):
            if parts[parts[sources[link]]] < parts[targets[link]]:
                parts[targets[link]] = parts[parts[sources[link]]]
                changed = True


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

    def communities(self, resolution: float, start: np.ndarray | None = None, passes: int = 1) -> np.ndarray:
        """A number for each point. Starting from the last partition keeps most points where they were."""
        import graspologic_native as native

        sources, targets, weights = self.links
        count = len(self.masses)
        labels = np.arange(count) + count  # a point with no link is alone
        if len(sources) and start is None:
            ends = np.searchsorted(sources, np.arange(count + 1))
            _, found = native.leiden_csr(
                ends, targets.astype(np.int32), weights, count, resolution, iterations=passes, seed=1
            )
            labels[list(found)] = list(found.values())
        elif len(sources) and start is not None:
            # The library fails on a starting community that is not connected, so each part starts as its own.
            within, parts = (start[sources] == start[targets]) & (start[sources] >= 0), np.arange(count)
            connect(sources[within], targets[within], parts)
            linked = np.unique(sources)
            start = np.unique(parts[linked], return_inverse=True)[1]
            starting = dict(zip(map(str, linked.tolist()), start.tolist(), strict=True))
            _, named = native.leiden(self._named_links, starting, resolution, seed=1)
            labels[list(map(int, named))] = list(named.values())
        return np.unique(labels, return_inverse=True)[1]

    @cached_property
    def _named_links(self) -> list[tuple[str, str, float]]:
        sources, targets, weights = self.links
        once, names = sources < targets, np.arange(len(self.masses)).astype(str).astype(object)
        return list(zip(names[sources[once]], names[targets[once]], weights[once].tolist(), strict=True))

    def margin(self, labels: np.ndarray, likeness: np.ndarray | None = None) -> float:
        """How much more a text is like the rest of its theme than like the next best theme, on average.

        `likeness` is each point's summed cosine with each theme's texts.
        """
        likeness = (
            self.directions @ group_sums(self.directions, self.masses, labels).T if likeness is None else likeness
        )
        masses, everyone, themes = self.masses, np.arange(len(labels)), likeness.shape[1]
        totals = np.maximum(np.bincount(labels, masses, themes), 1e-3).astype(np.float32)
        sizable = np.bincount(labels, minlength=themes) > 1
        own = (likeness[everyone, labels] - masses) / np.maximum(totals[labels] - masses, 1e-3)
        others = likeness * (sizable / totals)
        others[everyone, labels] = 0
        return float(np.average(np.where(sizable[labels], own - others.max(axis=1), 0), weights=masses))

    def joinings(self, labels: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
        """Ever coarser partitions, each joining the two closest themes, with its `likeness` and their cosine."""
        labels = np.unique(labels, return_inverse=True)[1]
        sums = group_sums(self.directions, self.masses, labels)
        likeness, products = self.directions @ sums.T, (sums @ sums.T).astype(np.float64)
        while len(products) > 1:
            lengths = np.sqrt(np.maximum(products.diagonal(), 1e-12))
            closeness = np.triu(products / lengths / lengths[:, None] + 2, 1)
            keeper, leaver = divmod(int(closeness.argmax()), len(products))
            for table in (products, products.T, likeness):
                table[:, keeper] += table[:, leaver]
            products, likeness = np.delete(np.delete(products, leaver, 0), leaver, 1), np.delete(likeness, leaver, 1)
            labels = np.where(labels == leaver, keeper, labels - (labels > leaver))
            yield labels, likeness, float(closeness[keeper, leaver] - 2)
