"""Nearest-point search: shortlist by the signs of 256 coordinates, then decide with whole vectors."""

from typing import Any

import numpy as np
from numba.extending import intrinsic

from whisk_core.jit import bare_kernel, in_threads

_CODE_WORDS = 4
_FAR = np.int32(1 << 30)
_RUNS = 12  # the points are cut into this many runs, and each run offers its best
_SLACK = 14 << 16  # offers this many signs worse than the best are not worth a closer look
_QUERIES_A_THREAD = 2048


def _count_bits(_context: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


_popcount: Any = intrinsic(_count_bits)


@bare_kernel
def _project_out(vectors: np.ndarray, background: np.ndarray, out: np.ndarray) -> None:
    """Write each vector, less its part along `background`, at length one."""
    for i in range(len(vectors)):
        vector, result = vectors[i], out[i]
        along = np.float32(0)
        for d in range(len(vector)):
            along += vector[d] * background[d]
        squares = np.float32(1e-20)
        for d in range(len(vector)):
            squares += (vector[d] - along * background[d]) ** 2
        inverse = np.float32(1) / np.sqrt(squares)
        for d in range(len(vector)):
            result[d] = (vector[d] - along * background[d]) * inverse


def directions(vectors: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Where each vector points, once what the whole stream shares is taken out."""
    out = np.empty_like(vectors)
    _project_out(vectors, background, out)
    return out


@bare_kernel
def add_rows(vectors: np.ndarray, weights: np.ndarray, targets: np.ndarray, sums: np.ndarray) -> None:
    for i in range(len(targets)):
        if targets[i] >= 0:
            vector, total = vectors[i], sums[targets[i]]
            for d in range(len(vector)):
                total[d] += weights[i] * vector[d]


def _signs(vectors: np.ndarray) -> np.ndarray:
    signs = np.zeros((len(vectors), _CODE_WORDS * 8), np.uint8)
    packed = np.packbits(vectors[:, : _CODE_WORDS * 64] > 0, axis=1)
    signs[:, : packed.shape[1]] = packed
    return signs.view(np.int64)


@bare_kernel
def _shortlist(
    query_signs: np.ndarray, signs: np.ndarray, start: int, count: int, own: int, offers: np.ndarray
) -> None:
    """Each query's closest point in one run of points, as `distance << 16 | point`. The run stays in the cache."""
    first, second, third, fourth = signs[0], signs[1], signs[2], signs[3]
    for i in range(len(query_signs)):
        a, b, c, d = query_signs[i, 0], query_signs[i, 1], query_signs[i, 2], query_signs[i, 3]
        itself = np.int32(own + i - start)
        best = _FAR
        for j in range(count):
            distance = (
                _popcount(first[j] ^ a) + _popcount(second[j] ^ b) + _popcount(third[j] ^ c) + _popcount(fourth[j] ^ d)
            )
            best = min(best, _FAR if np.int32(j) == itself else np.int32(distance << 16 | j))
        offers[i] = best + start


@bare_kernel
def _decide(
    queries: np.ndarray, points: np.ndarray, offers: np.ndarray, found: np.ndarray, similarities: np.ndarray
) -> None:
    for i in range(len(queries)):
        least = _FAR
        for run in range(len(offers)):
            least = min(least, offers[run, i])
        query = queries[i]
        found[i], similarities[i] = -1, -2
        for run in range(len(offers)):
            if offers[run, i] < min(least + _SLACK, _FAR):
                point = points[offers[run, i] & 0xFFFF]
                similarity = np.float32(0)
                for k in range(len(query)):
                    similarity += query[k] * point[k]
                if similarity > similarities[i]:
                    found[i], similarities[i] = offers[run, i] & 0xFFFF, similarity


@bare_kernel
def _search(
    queries: np.ndarray,
    query_signs: np.ndarray,
    points: np.ndarray,
    signs: np.ndarray,
    own: int,
    offers: np.ndarray,
    found: np.ndarray,
    similarities: np.ndarray,
) -> None:
    width = signs.shape[2]
    for run in range(len(signs)):
        _shortlist(query_signs, signs[run], run * width, min(width, len(points) - run * width), own, offers[run])
    _decide(queries, points, offers, found, similarities)


def nearest(queries: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each query's nearest point and its cosine, or -1 and -2. Where `queries is points`, its nearest other."""
    width = -(-len(points) // _RUNS) or 1
    width = width if width < 16 else -(-width // 32) * 32  # whole vector registers
    point_signs = _signs(points)
    signs = np.resize(point_signs, (-(-len(points) // width), width, _CODE_WORDS)).transpose(0, 2, 1).copy()
    found, similarities = np.empty(len(queries), np.int64), np.empty(len(queries), np.float32)

    def search(start: int) -> None:
        part = slice(start, start + _QUERIES_A_THREAD)
        own, query_signs = (start, point_signs[part]) if queries is points else (-len(queries), _signs(queries[part]))
        offers = np.empty((len(signs), len(query_signs)), np.int32)
        _search(queries[part], query_signs, points, signs, own, offers, found[part], similarities[part])

    in_threads(search, range(0, len(queries), _QUERIES_A_THREAD))
    return found, similarities
