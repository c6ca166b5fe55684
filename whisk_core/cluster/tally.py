"""Counting straight from the ledger, so that no count can drift from the texts behind it."""

from dataclasses import dataclass

import numpy as np

from whisk_core.cluster.clock import timeline_of
from whisk_core.cluster.ledger import EMPTY, Ledger
from whisk_core.jit import kernel
from whisk_schemas.summary import Timeline


@kernel
def _count(
    columns: tuple[np.ndarray, ...],
    sides: tuple[np.ndarray, ...],
    bin_of: np.ndarray,
    axis: tuple[bool, float, float],
    totals: np.ndarray,
    trends: np.ndarray,
) -> None:
    seqs, groups, points, copies, times = columns
    side_groups, side_points = sides
    by_time, start, step = axis
    unbinned, side = totals.shape[1] - 1, 0
    for row in range(len(seqs)):
        if points[row] == EMPTY:
            continue
        main = bin_of[points[row]] if points[row] >= 0 else unbinned
        totals[0, main] += 1
        totals[1, main] += groups[row] == seqs[row]
        totals[2, main] += 1
        place = ((times[row] if by_time else seqs[row]) - start) / step
        trends[main, np.int64(min(place, trends.shape[1] - 1)) if place > 0 else 0] += 1
        totals[3, main] = row + 1
        while side < len(side_groups) and side_groups[side] <= seqs[row]:
            other = bin_of[side_points[side]] if side_points[side] >= 0 else unbinned
            if totals[3, other] != row + 1:  # a text mentions a theme once
                totals[3, other] = row + 1
                totals[2, other] += copies[row]
            side += 1


@dataclass(frozen=True)
class Tally:
    """For each bin, and last for the texts in none."""

    count: np.ndarray
    distinct: np.ndarray
    mentions: np.ndarray
    trends: np.ndarray
    timeline: Timeline | None


def tally(ledger: Ledger, bin_of_point: np.ndarray, bins: int, with_trends: bool = False) -> Tally:
    """Count a purged ledger by the bins that its points are in; a negative bin is none."""
    rows = ledger.rows
    timeline, buckets = timeline_of(rows["time"], rows["seq"]) if with_trends and rows.size else (None, 1)
    totals, trends = np.zeros((4, bins + 1), np.int64), np.zeros((bins + 1, buckets), np.int64)
    _count(
        tuple(rows[name] for name in ("seq", "group", "point", "copies", "time")),
        (ledger.sides["group"], ledger.sides["point"]),
        np.where(bin_of_point < 0, bins, bin_of_point).astype(np.int32),
        (timeline.axis == "time", timeline.start, timeline.step) if timeline else (False, 0.0, 1.0),
        totals,
        trends,
    )
    return Tally(totals[0], totals[1], totals[2], trends, timeline)
