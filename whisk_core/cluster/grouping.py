"""Which points make a theme: communities, less the points that do not fit, plus tight new groups among those."""

import msgspec
import numpy as np

from whisk_core.cluster.communities import Graph, aim_for, choose, group_sums
from whisk_core.cluster.points import Points
from whisk_core.text.table import unit
from whisk_schemas.stages import UNTHEMED

_REGROUP_GROWTH = 0.03  # share of a stream that must be new before communities are found again
_RECHOOSE_GROWTH = 0.3  # and before their resolution is
_STRAY = 0.14  # a point less like its theme than this is unthemed
_LOOSE = 0.36  # and one less like it than this may leave to start another,
_TIGHT = 0.42  # with points that are this like it
_CLEAR_GAIN = 0.15  # and this much more like it than its theme is


class Pace(msgspec.Struct):
    """How much a stream has changed since its themes were last reconsidered."""

    resolution: float | None = None
    since_regroup: int = 0
    since_choice: int = 0
    unsettled: bool = False

    def note(self, texts: int) -> None:
        self.since_regroup += texts
        self.since_choice += texts
        self.unsettled = True


def smallest_theme(distinct: int) -> int:
    """Three texts make a theme in a small stream. In a large one, so few are chance."""
    return int(np.clip(0.11 * distinct**0.5, 3, 20))


def fits(directions: np.ndarray, masses: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each point's cosine with the rest of its group: 1 where it is all of it, and -1 where it has none."""
    result = np.full(len(labels), -1, np.float32)
    grouped = np.flatnonzero(labels >= 0)
    dense = np.unique(labels[grouped], return_inverse=True)[1]
    directions, masses = directions[grouped], masses[grouped]
    rest = group_sums(directions, masses, dense)[dense] - directions * masses[:, None]
    result[grouped] = np.where(np.bincount(dense)[dense] > 1, np.einsum("nd,nd->n", unit(rest), directions), 1)
    return result


def regroup(points: Points, texts: np.ndarray, distinct: int, pace: Pace, wanted: int | None) -> np.ndarray:
    """A group number for each point, or UNTHEMED. `texts` is how many texts each point holds, copies included."""
    mean = points.mean()
    directions = points.directions(mean)
    order = np.argsort(directions[:, 0], kind="stable")  # so that order of arrival decides nothing
    directions, masses, before = directions[order], points.table["mass"][order], points.table["group"][order]
    least = smallest_theme(distinct)
    labels = before.astype(np.int64)
    if pace.since_regroup >= _REGROUP_GROWTH * distinct:
        graph, start = Graph(directions, masses), before if before.max() >= 0 else None
        if wanted:
            labels, pace.resolution = aim_for(graph, wanted, start, least)
        elif pace.resolution is None or pace.since_choice >= _RECHOOSE_GROWTH * distinct:
            labels, pace.resolution = choose(graph, start, pace.resolution if start is not None else None)
            pace.since_choice = 0
        else:
            labels = graph.communities(pace.resolution, start)
        pace.since_regroup = 0
    labels[np.bincount(labels + 1, texts[order])[labels + 1] < least] = UNTHEMED

    fit = fits(directions, masses, labels)
    _adopt(directions, masses, labels, fit)
    if not wanted:
        cohesion = np.linalg.norm(points.table["sum"][order] / masses[:, None] - mean, axis=1)
        _split_off(directions, cohesion, texts[order], labels, fit, least)
    labels[fit < _STRAY] = UNTHEMED
    return labels[np.argsort(order)]


def _adopt(directions: np.ndarray, masses: np.ndarray, labels: np.ndarray, fit: np.ndarray) -> None:
    """Offer each point that fits nowhere to the theme that it is most like."""
    orphans, settled = np.flatnonzero(fit < _STRAY), np.flatnonzero(fit >= _STRAY)
    if len(orphans) and len(settled):
        themes, dense = np.unique(labels[settled], return_inverse=True)
        likeness = directions[orphans] @ unit(group_sums(directions[settled], masses[settled], dense)).T
        labels[orphans], fit[orphans] = themes[likeness.argmax(axis=1)], likeness.max(axis=1)


def _split_off(
    directions: np.ndarray, cohesion: np.ndarray, texts: np.ndarray, labels: np.ndarray, fit: np.ndarray, least: int
) -> None:
    """Make a theme of each tight group of loose points. Communities overlook these when they are small."""
    loose = np.flatnonzero(fit < _LOOSE)
    likeness = directions[loose] @ directions[loose].T
    np.fill_diagonal(likeness, cohesion[loose] ** 2)
    close = (likeness >= _TIGHT) & (likeness >= fit[loose] + _CLEAR_GAIN)
    support = close @ texts[loose]
    free = np.ones(len(loose), bool)
    for seed in np.argsort(-support, kind="stable")[: np.count_nonzero(support >= least)]:
        members = close[seed] & free
        if free[seed] and texts[loose[members]].sum() >= least:
            free &= ~members
            labels[loose[members]], fit[loose[members]] = labels.max() + 1, 1
