"""The Leiden algorithm (Traag, Waltman and van Eck, 2019) for modularity, with a greedy refinement.

A tick finds communities dozens of times, and may start from the last ones. The libraries that allow that, and have no
copyleft licence, take four times as long on graphs of this size. The tests compare this with one of them.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from whisk_core.jit import bare_kernel


class Links(NamedTuple):
    """Each node's links, both ways round."""

    ends: np.ndarray  # offsets into the next two, from 0
    targets: np.ndarray
    weights: np.ndarray
    degrees: np.ndarray  # a node: the weight of its links, those inside it too


def leiden(links: Links, resolution: float, start: np.ndarray, seed: int) -> np.ndarray:
    """One pass, from the communities in `start`. Both are numbered from 0 without gaps."""
    price = resolution / max(links.degrees.sum(), 1e-12)
    labels, node_of = start.astype(np.int64), np.arange(len(start))
    while True:
        count = len(labels)
        order, parts = _shuffled(count, seed), np.arange(count)
        scratch = (np.zeros((2, count)), np.zeros((4, count + 1), np.int64))
        _move(links, price, labels, np.zeros(count, np.int64), order.copy(), False, *scratch)
        _move(links, price, parts, labels, order, True, *scratch)
        parts = dense(parts)
        if (size := int(parts.max(initial=-1)) + 1) == count:
            return dense(labels)[node_of]
        targets, weights = np.empty_like(links.targets), np.empty_like(links.weights)
        joined = Links(np.zeros(size + 1, np.int64), targets, weights, np.bincount(parts, links.degrees))
        _join(links, parts, parts.argsort(kind="stable"), np.full(size, -1), joined)
        labels[parts] = labels.copy()
        links, labels, node_of = joined, dense(labels[:size]), parts[node_of]


@lru_cache(256)
def _shuffled(count: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).permutation(count)


def dense(labels: np.ndarray) -> np.ndarray:
    """Labels from 0 up, renumbered in the same order without gaps."""
    return ((np.bincount(labels) > 0).cumsum() - 1)[labels]


@bare_kernel
def _move(
    links: Links,
    price: float,
    labels: np.ndarray,
    bounds: np.ndarray,
    queue: np.ndarray,
    refining: bool,
    sums: np.ndarray,
    lists: np.ndarray,
) -> None:
    """Move each node to the community that gains most by it, among those of its neighbours with the same bound.

    When refining, only a node that is still alone moves. Otherwise a node's move has its neighbours looked at again.
    """
    ends, targets, weights, degrees = links
    totals, pull, sizes, unused, near, queued = sums[0], sums[1], lists[0], lists[1], lists[2], lists[3]
    count = len(labels)
    for node in range(count):
        totals[node], sizes[node], queued[node] = 0, 0, 1
    for node in range(count):
        totals[labels[node]] += degrees[node]
        sizes[labels[node]] += 1
    spare = head = 0
    for label in range(count):
        unused[spare] = label
        spare += sizes[label] == 0
    tail = count
    while head < tail:
        node = queue[head % count]
        own, queued[node], head = labels[node], 0, head + 1
        if refining and sizes[own] > 1:
            continue
        seen = 0
        for link in range(ends[node], ends[node + 1]):
            label = near[seen] = labels[targets[link]]
            weight = weights[link] * (bounds[targets[link]] == bounds[node])
            seen += (pull[label] == 0) & (weight > 0)
            pull[label] += weight
        totals[own] -= degrees[node]
        sizes[own] -= 1
        best, highest = own, pull[own] - price * degrees[node] * totals[own] + 1e-9
        if highest < 0 and sizes[own]:
            best, highest = -1, 0.0
        for label in near[:seen]:
            gain = pull[label] - price * degrees[node] * totals[label]
            pull[label] = 0
            if gain > highest:
                best, highest = label, gain
        if best < 0:
            spare -= 1
            best = unused[spare]
        labels[node] = best
        totals[best] += degrees[node]
        sizes[best] += 1
        if best != own and not refining:
            unused[spare] = own
            spare += sizes[own] == 0
            for other in targets[ends[node] : ends[node + 1]]:
                if not queued[other] and labels[other] != best:
                    queue[tail % count], queued[other], tail = other, 1, tail + 1


@bare_kernel
def _join(links: Links, parts: np.ndarray, by_part: np.ndarray, place: np.ndarray, joined: Links) -> None:
    """Fill in the links between the parts."""
    size = 0
    for node in by_part:
        part = parts[node]
        for link in range(links.ends[node], links.ends[node + 1]):
            other = parts[links.targets[link]]
            if other != part:
                if place[other] < joined.ends[part]:
                    place[other], joined.targets[size], joined.weights[size] = size, other, 0
                    size += 1
                joined.weights[place[other]] += links.weights[link]
        joined.ends[part + 1] = size
