"""A nearest-neighbour graph of points, its Leiden communities, and how well a partition separates them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whisk_core.cluster.leiden import Links, dense, leiden
from whisk_core.cluster.vectors import add_rows
from whisk_core.jit import bare_kernel
from whisk_core.threads import in_threads

_NEIGHBOURS = 10
_WEAKEST_LINK = 0.1
_ROWS_AT_ONCE = 256


@bare_kernel
def _top_neighbours(similarities: np.ndarray, first: int, neighbours: np.ndarray, weights: np.ndarray) -> None:
    last = neighbours.shape[1] - 1
    for i in range(len(similarities)):
        for j in range(similarities.shape[1]):
            value = similarities[i, j]
            if value > weights[i, last] and first + i != j:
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
    def links(self) -> Links:
        """A mutual link weighs double."""
        count = len(self.masses)
        neighbours = np.full((count, _NEIGHBOURS), -1, np.int64)
        weights = np.full((count, _NEIGHBOURS), _WEAKEST_LINK, np.float32)

        def find(start: int) -> None:
            part = slice(start, start + _ROWS_AT_ONCE)
            _top_neighbours(self.directions[part] @ self.directions.T, start, neighbours[part], weights[part])

        in_threads(find, range(0, count, _ROWS_AT_ONCE))
        sources, places = np.nonzero(neighbours >= 0)
        targets, strengths = neighbours[sources, places], weights[sources, places].astype(np.float64) ** 2
        pairs, which = np.unique(
            np.concatenate([sources * count + targets, targets * count + sources]), return_inverse=True
        )
        sources, strengths = pairs // count, np.bincount(which, np.tile(strengths, 2)).astype(np.float64)
        degrees = np.bincount(sources, strengths, count).astype(np.float64)
        return Links(np.searchsorted(sources, np.arange(count + 1)), pairs % count, strengths, degrees)

    def communities(self, resolution: float, start: np.ndarray | None = None, passes: int = 1) -> np.ndarray:
        """A number for each point. Starting from the last partition keeps most points where they were."""
        labels = np.arange(len(self.masses))
        if start is not None:
            labels = dense(np.where((start >= 0) & (self.links.degrees > 0), start + len(labels), labels))
        for seed in range(passes):
            before, labels = labels, leiden(self.links, resolution, labels, seed)
            if (labels == before).all():
                break
        return labels

    def cut(self, labels: np.ndarray) -> float:
        """The share of the links' weight that runs between themes, as a share of what would in a random graph."""
        ends, targets, weights, degrees = self.links
        total = max(degrees.sum(), 1e-12)
        by_chance = 1 - ((np.bincount(labels, degrees) / total) ** 2).sum()
        cut = weights @ (np.repeat(labels, np.diff(ends)) != labels[targets]) / total
        return float(cut / by_chance) if by_chance > 1e-6 else 1.0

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
