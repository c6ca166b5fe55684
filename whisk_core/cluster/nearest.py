"""Nearest-point search: shortlist by the signs of 256 coordinates, then decide with whole vectors."""

import numpy as np

from whisk_core.cluster.vectors import project_out
from whisk_core.instructions import aligned, popcount
from whisk_core.jit import bare_kernel
from whisk_core.threads import in_threads

_WORDS, _BITS = 8, 32  # of a vector's signs
_TILE = 256  # queries that are worked on together, so that they stay in the cache and fill vector registers
_FAR = np.int32(1 << 30)
_RUNS = 12  # the points are cut into this many runs, and each run offers its best
_SLACK = 14 << 16  # offers this many signs worse than the best are not worth a closer look
_QUERIES_A_THREAD = 8 * _TILE
_BIT = (1 << np.arange(_BITS, dtype=np.uint32)).view(np.int32)


@bare_kernel
def _signs_of(vector: np.ndarray, word: int) -> np.int32:
    part, signs = vector[word * _BITS :], np.int32(0)
    for bit in range(min(_BITS, len(part))):
        signs = np.int32(signs | np.int32(_BIT[bit] * (part[bit] > 0)))
    return signs


@bare_kernel
def _list_signs(vectors: np.ndarray, signs: np.ndarray) -> None:
    for i in range(len(vectors)):
        for word in range(_WORDS):
            signs[i, word] = _signs_of(vectors[i], word)


@bare_kernel
def _shortlist(tile_signs: np.ndarray, signs: np.ndarray, first: int, stop: int, own: int, offers: np.ndarray) -> None:
    """Each query's closest point in one run, as `distance << 16 | point`. Query `i` is point `own + i`."""
    for i in range(_TILE):
        offers[i] = _FAR
    for point in range(first, stop):
        itself = min(np.uint64(point - own), np.uint64(_TILE))
        before, p, name = offers[itself], signs[np.uint64(point)], np.int32(point)
        a, b, c, d, e, f, g, h = p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7]
        for i in range(_TILE):
            distance = np.int32(0)
            for word, bits in enumerate((a, b, c, d, e, f, g, h)):
                distance = np.int32(distance + popcount(np.int32(tile_signs[word * _TILE + i] ^ bits)))
            offers[i] = min(offers[i], np.int32(np.int32(distance << 16) | name))
        offers[itself] = before


@bare_kernel
def _decide(query: np.ndarray, points: np.ndarray, offers: np.ndarray, close: np.ndarray) -> tuple[int, np.float32]:
    least, count = _FAR, 0
    for offer in offers:
        least = min(least, offer)
    for offer in offers:
        close[count] = offer & 0xFFFF
        count += offer < min(least + _SLACK, _FAR)
    best, highest = -1, np.float32(-2)
    for each in close[:count]:
        point, similarity = points[each], np.float32(0)
        for k in range(len(query)):
            similarity += query[k] * point[k]
        if similarity > highest:
            best, highest = each, similarity
    return best, highest


@bare_kernel
def _search(
    vectors: np.ndarray,
    background: np.ndarray,
    points: np.ndarray,
    signs: np.ndarray,
    own: int,
    scratch: tuple[np.ndarray, ...],
    found: np.ndarray,
    similarities: np.ndarray,
) -> None:
    tile, tile_signs, offers, close = scratch
    for start in range(0, len(vectors), _TILE):
        size = min(_TILE, len(vectors) - start)
        project_out(vectors[start : start + size], background, tile)
        for i in range(size):
            for word in range(_WORDS):
                tile_signs[word * _TILE + i] = _signs_of(tile[i], word)
        for run in range(_RUNS):
            first, stop = len(points) * run // _RUNS, len(points) * (run + 1) // _RUNS
            _shortlist(tile_signs, signs, first, stop, own + start, offers[run])
        for i in range(size):
            found[start + i], similarities[start + i] = _decide(tile[i], points, offers[:, i], close)


def nearest(
    queries: np.ndarray, points: np.ndarray, background: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Each query's nearest point and its cosine, or -1 and -2. Where `queries is points`, its nearest other.

    Points are directions. So are queries, unless there is a `background` to take out of them.
    """
    background = np.zeros(queries.shape[1], np.float32) if background is None else background
    found, similarities = np.empty(len(queries), np.int64), np.empty(len(queries), np.float32)
    signs = np.empty((len(points), _WORDS), np.int32)
    _list_signs(points, signs)

    def search(start: int) -> None:
        part, own = slice(start, start + _QUERIES_A_THREAD), start if queries is points else len(points)
        scratch = (
            *(aligned(_TILE, queries.shape[1], np.float32), aligned(1, _WORDS * _TILE, np.int32)[0]),
            *(aligned(_RUNS, _TILE + 16, np.int32), np.empty(_RUNS, np.int64)),
        )
        _search(queries[part], background, points, signs, own, scratch, found[part], similarities[part])

    in_threads(search, range(0, len(queries), _QUERIES_A_THREAD))
    return found, similarities
