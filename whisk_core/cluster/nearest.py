"""Nearest-point search: shortlist by the signs of 256 coordinates, then decide with whole vectors."""

from typing import Any

import numpy as np
from numba.extending import intrinsic

from whisk_core.jit import in_threads, vector_kernel

_CODE_WORDS = 4
_SHORTLIST = 16  # the points are cut into this many runs, and each run offers its best
_SLACK = 18 << 16  # offers this many signs worse than the best are not worth a closer look
_QUERIES_A_THREAD = 2048


@intrinsic
def _popcount(_context: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


@vector_kernel
def normalise(vectors: np.ndarray, background: np.ndarray, out: np.ndarray) -> None:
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
    normalise(vectors, background, out)
    return out


@vector_kernel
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


@vector_kernel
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
    count = len(points)
    run = (count + _SHORTLIST - 1) // _SHORTLIST
    run = run if run < 32 else (run + 31) // 32 * 32
    for i in range(len(queries)):
        a, b, c, d = query_signs[i, 0], query_signs[i, 1], query_signs[i, 2], query_signs[i, 3]
        itself = own + i if own >= 0 else -1
        least = 1 << 30
        for part in range(_SHORTLIST):
            start = min(part * run, count)
            stop = min(start + run, count)
            first, second, third, fourth = (
                signs[0][start:stop],
                signs[1][start:stop],
                signs[2][start:stop],
                signs[3][start:stop],
            )
            best = 1 << 40
            for j in range(len(first)):
                distance = _popcount(first[j] ^ a) + _popcount(second[j] ^ b)
                distance += _popcount(third[j] ^ c) + _popcount(fourth[j] ^ d)
                best = min(best, 1 << 40 if start + j == itself else distance << 16 | (start + j))
            offers[part] = best
            least = min(least, best)
        query = queries[i]
        found[i], similarities[i] = -1, -2
        for offer in offers:
            if offer <= least + _SLACK:
                point = points[offer & 0xFFFF]
                similarity = np.float32(0)
                for k in range(len(query)):
                    similarity += query[k] * point[k]
                if similarity > similarities[i]:
                    found[i], similarities[i] = offer & 0xFFFF, similarity


def nearest(queries: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each query's nearest point and its cosine, or -1 and -2. Where `queries is points`, its nearest other."""
    signs = np.ascontiguousarray(_signs(points).T)
    found, similarities = np.empty(len(queries), np.int64), np.empty(len(queries), np.float32)

    def search(start: int) -> None:
        part = slice(start, start + _QUERIES_A_THREAD)
        own, offers = start if queries is points else -1, np.empty(_SHORTLIST, np.int64)
        _search(queries[part], _signs(queries[part]), points, signs, own, offers, found[part], similarities[part])

    in_threads(search, range(0, len(queries), _QUERIES_A_THREAD))
    return found, similarities
