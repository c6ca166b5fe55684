"""The paths that a traversal found, and the choice of the best."""

from dataclasses import dataclass, replace

import numpy as np

from whisk_core.jit import kernel

# The columns of `PathSet.rows`. A path's parent, which lacks its last node, is BACK rows above it.
NODE, BACK, LENGTH, REDUNDANCY, SQUARES, COLUMNS = range(6)


@dataclass(frozen=True)
class PathSet:
    """Paths as a tree, one row each. Rows that are not `valid` are only there as the beginnings of others."""

    rows: np.ndarray  # int32 [path, COLUMNS]; SQUARES is the squared length of the path's vector of node counts
    scores: np.ndarray  # float64
    valid: np.ndarray  # bool
    complete: bool  # false when the search had to narrow to stay within its effort

    def __len__(self) -> int:
        return int(np.count_nonzero(self.valid))

    @property
    def last_nodes(self) -> np.ndarray:
        return self.rows[:, NODE]

    @property
    def lengths(self) -> np.ndarray:
        return self.rows[:, LENGTH]

    @property
    def redundancies(self) -> np.ndarray:
        return self.rows[:, REDUNDANCY]

    def nodes(self, path: int) -> list[int]:
        nodes = []
        for _ in range(self.rows.item(path, LENGTH)):
            nodes.append(self.rows.item(path, NODE))
            path -= self.rows.item(path, BACK)
        return nodes[::-1]

    def where(self, condition: np.ndarray) -> "PathSet":
        """The same rows, valid only where `condition` holds too."""
        return replace(self, valid=self.valid & condition)

    def holding(self, marked: np.ndarray) -> np.ndarray:
        """Per row: whether the path has one of the `marked` nodes."""
        holds = np.empty(len(self.rows), np.bool_)
        _mark_holders(self.rows, marked, holds)
        return holds

    def best(self, count: int, max_similarity: float | None = None) -> list[int]:
        """The rows of the best paths by score, then length, less those whose cosine with a better one is too high."""
        if not len(self.rows):
            return []
        chosen = np.empty(count, np.int64)
        in_chosen = np.zeros(self.last_nodes.max() + 1, np.int32)
        overlap = np.empty(len(self.rows), np.int32)
        limit = 1.0 if max_similarity is None else float(max_similarity)
        return chosen[: _choose(self.rows, self.scores, self.valid.copy(), limit, in_chosen, overlap, chosen)].tolist()


@kernel
def _mark_holders(rows: np.ndarray, marked: np.ndarray, holds: np.ndarray) -> None:
    for row in range(len(rows)):
        holds[row] = marked[rows[row, NODE]] or (rows[row, BACK] > 0 and holds[row - rows[row, BACK]])


@kernel
def _choose(
    rows: np.ndarray,
    scores: np.ndarray,
    open_rows: np.ndarray,
    max_similarity: float,
    in_chosen: np.ndarray,
    overlap: np.ndarray,
    chosen: np.ndarray,
) -> int:
    """Each pass down the tree closes the paths too like the last choice and finds the next, so nothing is sorted."""
    squares = 1.0
    for rank in range(len(chosen)):
        best = -1
        for row in range(len(rows)):
            overlap[row] = in_chosen[rows[row, NODE]] + (overlap[row - rows[row, BACK]] if rows[row, BACK] else 0)
            if not open_rows[row]:
                continue
            if overlap[row] and overlap[row] / np.sqrt(squares * rows[row, SQUARES]) > max_similarity:
                open_rows[row] = False
            elif (
                best < 0
                or scores[row] > scores[best]
                or (scores[row] == scores[best] and rows[row, LENGTH] > rows[best, LENGTH])
            ):
                best = row
        if best < 0:
            return rank
        chosen[rank] = best
        open_rows[best] = False
        squares = rows[best, SQUARES]
        for node in range(len(in_chosen)):
            in_chosen[node] = 0
        for _ in range(rows[best, LENGTH]):
            in_chosen[rows[best, NODE]] += 1
            best -= rows[best, BACK]
    return len(chosen)
