"""The power method: where a random walk over a weighted graph spends its time."""

from typing import Any

import numpy as np

JUMP = 0.15
TOLERANCE = 1e-5
MAX_STEPS = 200
_STEPS_BETWEEN_CHECKS = 4


def walk(links: Any, sizes: np.ndarray, start: np.ndarray, jump: float = JUMP) -> np.ndarray:
    """A score for each node of symmetric `links`: a matrix, or anything else with `@`.

    Node `i` stands for `sizes[i]` nodes alike, and its score is that of one of them. With chance `jump`, and wherever
    no link leads on, the walk moves to a node drawn in proportion to `start`.
    """
    degrees = links @ sizes
    share = np.divide((1 - jump) * sizes, degrees, out=np.zeros(len(sizes)), where=degrees > 1e-9)
    scores = start = start / (start @ sizes)
    for step in range(MAX_STEPS):
        followed = links @ (scores * share)
        scores, before = followed + (1 - followed @ sizes) * start, scores
        if step % _STEPS_BETWEEN_CHECKS == 0 and np.abs(scores - before) @ sizes < TOLERANCE:
            break
    return scores
