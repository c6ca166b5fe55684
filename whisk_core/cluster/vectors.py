"""Sums and directions of vectors."""

import numpy as np

from whisk_core.instructions import aligned
from whisk_core.jit import bare_kernel


@bare_kernel
def project_out(vectors: np.ndarray, background: np.ndarray, out: np.ndarray) -> None:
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
    out = aligned(len(vectors), vectors.shape[1], np.float32)
    project_out(vectors, background, out)
    return out


@bare_kernel
def _add_rows(
    vectors: np.ndarray, sources: np.ndarray, weights: np.ndarray, targets: np.ndarray, sums: np.ndarray
) -> None:
    for i in range(len(targets)):
        if targets[i] >= 0:
            vector, total = vectors[sources[i]], sums[targets[i]]
            for d in range(len(vector)):
                total[d] += weights[i] * vector[d]


def add_rows(vectors: np.ndarray, weights: np.ndarray, targets: np.ndarray, sums: np.ndarray) -> None:
    """`sums[targets] += weights * vectors`, where a target may repeat, and a negative one is none."""
    _add_rows(vectors, np.arange(len(targets)), weights, targets, sums)


def spread_rows(
    vectors: np.ndarray, sources: np.ndarray, weights: np.ndarray, targets: np.ndarray, size: int
) -> np.ndarray:
    """A sparse matrix of `size` rows, with `weights` at `[targets, sources]`, times `vectors`."""
    sums = aligned(size, vectors.shape[1], np.float32)
    sums[:] = 0
    _add_rows(vectors, np.ascontiguousarray(sources), weights.astype(np.float32), np.ascontiguousarray(targets), sums)
    return sums


def ascending(values: np.ndarray) -> np.ndarray:
    """A stable argsort at float32's precision. As integers that hold their own place, they sort ten times as fast."""
    bits = values.astype(np.float32).view(np.int32)
    keys = (bits ^ (bits >> 31 & 0x7FFFFFFF)).astype(np.int64) << 32 | np.arange(len(values))
    return np.sort(keys) & 0xFFFFFFFF
