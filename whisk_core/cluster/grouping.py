"""Which points make a theme: communities, less the points that do not fit, plus tight new groups among those."""

import msgspec
import numpy as np

from whisk_core.cluster.choice import aim_for, choose, join_parts, join_subjects
from whisk_core.cluster.communities import Graph, group_sums
from whisk_core.cluster.evidence import Evidence
from whisk_core.cluster.identity import carry_ids
from whisk_core.cluster.novelty import Standing, split_off
from whisk_core.cluster.points import Points
from whisk_core.text.table import unit
from whisk_schemas.stages import UNTHEMED

_REGROUP_GROWTH = 0.03  # share of a stream that must be new before communities are found again
_RECHOOSE_GROWTH = 0.3  # and before their resolution is
_FEWEST_FOR_CONTEXT = 50  # points
_MOVING_SHARE, _MOVING_TEXTS = 0.035, 40
_STRAY = 0.18  # a point that fits its theme less is unthemed,
_FIT_IN_CONTEXT = 0.22  # unless it fits this well once it is drawn to its context
_LEAVING, _MOST_TO_LEAVE = 4, 16  # texts needed to leave a theme: times the smallest theme, and at most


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
    return int(np.clip(0.11 * distinct**0.5, 3, 16))


def fits(directions: np.ndarray, masses: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each point's cosine with the rest of its group: 1 where it is all of it, and -1 where it has none."""
    result = np.full(len(labels), -1, np.float32)
    grouped = np.flatnonzero(labels >= 0)
    dense = np.unique(labels[grouped], return_inverse=True)[1]
    directions, masses = directions[grouped], masses[grouped]
    rest = group_sums(directions, masses, dense)[dense] - directions * masses[:, None]
    result[grouped] = np.where(np.bincount(dense)[dense] > 1, np.einsum("nd,nd->n", unit(rest), directions), 1)
    return result


def regroup(points: Points, evidence: Evidence, pace: Pace, wanted: int | None) -> np.ndarray:
    """A group number for each point, or UNTHEMED."""
    distinct, background = evidence.distinct, points.background()
    by_slot = points.directions(background)
    order = np.argsort(by_slot[:, 0], kind="stable")  # so that the order of the slots decides nothing
    directions, masses, before = by_slot[order], points.table["mass"][order], points.table["group"][order]
    sums = points.table["sum"][order]
    least = smallest_theme(distinct)
    labels = before.astype(np.int64)
    vouched = before >= 0
    if pace.since_regroup >= _REGROUP_GROWTH * distinct:
        drawn = evidence.in_context(by_slot, background)[order] if len(order) >= _FEWEST_FOR_CONTEXT else directions
        labels = _partition(Graph(drawn, masses), sums, labels, distinct, pace, wanted)
        vouched = fits(drawn, masses, labels) >= _FIT_IN_CONTEXT
    restore = np.argsort(order)

    def dissolve_unsupported() -> None:
        labels[~evidence.supported(labels[restore], least)[labels]] = UNTHEMED

    dissolve_unsupported()
    # Who asks for a few themes wants them to be broad, so then no point is too far from its own.
    fit = np.where(labels >= 0, 1, -1).astype(np.float32) if wanted else fits(directions, masses, labels)
    # The context may place a point that its own words do not. Until it is asked again, its word stands.
    fit[vouched & (labels >= 0) & (fit < _STRAY)] = _STRAY + 1e-6
    _adopt(directions, masses, labels, fit)
    labels[fit < (_STRAY if wanted != 1 else -1)] = UNTHEMED
    if not wanted:
        # Leaving a theme takes more texts than starting one from nothing, and copies do not help.
        share = np.where(fit < _STRAY, evidence.texts[order] / least, masses / min(_LEAVING * least, _MOST_TO_LEAVE))
        split_off(Standing(sums, directions, masses, fit, share, (before < 0) & (before.max() >= 0)), labels)
    dissolve_unsupported()
    return labels[restore]


def _partition(
    graph: Graph, sums: np.ndarray, current: np.ndarray, distinct: int, pace: Pace, wanted: int | None
) -> np.ndarray:
    before = current if current.max() >= 0 else None
    mostly_new, pace.since_regroup = 2 * pace.since_regroup > distinct, 0
    if wanted:
        return aim_for(graph, wanted, before, smallest_theme(distinct))
    if before is None or pace.resolution is None or pace.since_choice >= _RECHOOSE_GROWTH * distinct:
        labels, pace.resolution = choose(graph, before)
        pace.since_choice = 0
    else:
        labels = graph.communities(pace.resolution, before)
    labels = join_subjects(sums, graph.masses, join_parts(graph, labels, before), current)
    return labels if before is None or mostly_new else gradually(graph, before, labels)


def gradually(graph: Graph, before: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Go only part of the way to `labels`, so that few texts change theme at one update.

    The moves that most improve their texts' fit go first. By size alone, Leiden's wavering would use up the allowance.
    """
    directions, masses = graph.directions, graph.masses
    target = carry_ids(before, labels, masses, int(before.max()) + 1, ()).groups.astype(np.int64)
    moving = np.flatnonzero((before != target) & (before >= 0))
    _, move = np.unique(before[moving] * (target.max() + 1) + target[moving], return_inverse=True)
    sizes, allowance = np.bincount(move, masses[moving]), max(_MOVING_SHARE * masses.sum(), _MOVING_TEXTS)
    gains = fits(directions, masses, target) - fits(directions, masses, np.where(before >= 0, before, target))
    worth = np.bincount(move, (gains * masses)[moving]) / sizes
    order = np.lexsort((-worth, sizes <= allowance))  # a move that could never fit has an update to itself
    delayed = moving[np.isin(move, order[1:][np.cumsum(sizes[order])[1:] > allowance])]
    target[delayed] = before[delayed]
    return target


def _adopt(directions: np.ndarray, masses: np.ndarray, labels: np.ndarray, fit: np.ndarray) -> None:
    """Offer each point that fits nowhere to the theme that it is most like."""
    orphans, settled = np.flatnonzero(fit < _STRAY), np.flatnonzero(fit >= _STRAY)
    if len(orphans) and len(settled):
        themes, dense = np.unique(labels[settled], return_inverse=True)
        likeness = directions[orphans] @ unit(group_sums(directions[settled], masses[settled], dense)).T
        labels[orphans], fit[orphans] = themes[likeness.argmax(axis=1)], likeness.max(axis=1)
