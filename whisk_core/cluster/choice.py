"""Choosing how many themes there are."""

import numpy as np

from whisk_core.cluster.communities import Graph, connect, group_sums
from whisk_core.text.table import unit
from whisk_core.threads import in_threads

RESOLUTIONS = (0.15, 0.3, 0.55, 0.9, 1.4, 2.1, 3.1, 4.5, 6.5, 9.5)
_POINTS_A_RESOLUTION = 32  # a finer cut than this would leave a handful of points in each theme
_FINEST = 0.09  # resolution, times the square root of the texts: nobody reads more themes than that gives
_POINTS_A_THREAD = 500
_FINAL_PASSES = 3  # one pass of Leiden is enough to compare resolutions
_ROOM, _GROWTH = 32, 0.58  # the themes that 1,000 texts have room for, and the power by which that grows
_ENOUGH_TEXTS = 15_000  # until the points can hold no more detail
# All in units of margin.
_DETAIL = 0.042  # times the squared e-folds between the themes and the room for them
_CUT, _LEAST_CUT = 0.072, 0.038  # for each e-fold more of the links' weight that runs between themes
_FINER = 0.008  # for each e-fold of resolution: of two equal partitions, this is the more even
_SMOOTHING = 0.25  # each resolution's merit borrows this much from either neighbour, since Leiden's results are noisy
_JOIN_GAIN = 0.004
_UPHEAVAL = 0.015  # the price of moving every text to another theme
_JOINABLE = 0.3  # cosine below which two themes are different subjects
_MOST_TO_JOIN = 48
_ONE_SUBJECT = (0.35, 0.42, 0.5, 0.6)  # cosines at which themes might be one subject,
_OTHER_SUBJECT = 0.6  # if all other pairs are under this share of it
_FEW_POINTS = 400
_SURGING_SUBJECT = 400  # texts up to which a known theme may outgrow the others and stay whole
_MAIN_SUBJECT, _SMALL_SUBJECT = 0.7, 24  # a share, and a number of texts


def merit(graph: Graph, labels: np.ndarray, before: np.ndarray | None, likeness: np.ndarray | None = None) -> float:
    """Wide margins, few links cut, and as much detail as the texts bear; less the cost to those who know the themes."""
    size = min(graph.masses.sum(), _ENOUGH_TEXTS)
    themes = max(1, int(np.count_nonzero(np.bincount(labels, graph.masses) >= 3)))
    value = graph.margin(labels, likeness) - _CUT * np.log(graph.cut(labels) + _LEAST_CUT)
    value -= _DETAIL * np.log(themes / (_ROOM * (size / 1000) ** _GROWTH)) ** 2
    return float(value - (0 if before is None else _UPHEAVAL * _moved(graph.masses, before, labels)))


def _moved(masses: np.ndarray, before: np.ndarray, labels: np.ndarray) -> float:
    """About the share of texts that would lose their theme's id."""
    old, width = np.unique(before, return_inverse=True)[1], labels.max() + 1
    shared = np.bincount(old * width + labels, masses * (before >= 0), (old.max() + 1) * width).reshape(-1, width)
    kept = min(shared.max(axis=0).sum(), shared.max(axis=1).sum())
    return float(1 - kept / shared.sum())


def choose(graph: Graph, before: np.ndarray | None) -> tuple[np.ndarray, float]:
    """The best partition over all resolutions, and its resolution."""
    graph.links  # noqa: B018 - built once, before the threads need it
    finest = max(min(_FINEST * graph.masses.sum() ** 0.5, len(graph.masses) / _POINTS_A_RESOLUTION), 1)
    tried = [each for each in RESOLUTIONS if each <= finest]
    threads = 1 if len(graph.masses) < _POINTS_A_THREAD else None
    merits = in_threads(lambda each: merit(graph, graph.communities(each, before), before), tried, threads)
    smooth = np.convolve(np.pad(merits, 1, "edge"), [_SMOOTHING, 1 - 2 * _SMOOTHING, _SMOOTHING], "valid")
    best = int(np.argmax(smooth + _FINER * np.log(tried)))
    return graph.communities(tried[best], before, _FINAL_PASSES), tried[best]


def join_parts(graph: Graph, labels: np.ndarray, before: np.ndarray | None) -> np.ndarray:
    """Leiden cuts a large subject into even parts. Join the closest themes, as far as that clearly pays."""
    best, highest = labels, merit(graph, labels, before) + _JOIN_GAIN
    if np.count_nonzero(np.bincount(labels) > 1) <= _MOST_TO_JOIN:
        for joined, likeness, closeness in graph.joinings(labels):
            if closeness < _JOINABLE:
                break
            if (value := merit(graph, joined, before, likeness)) > highest:
                best, highest = joined, value
    return best


def join_subjects(sums: np.ndarray, masses: np.ndarray, labels: np.ndarray, before: np.ndarray) -> np.ndarray:
    """Where themes fall into a few subjects that have nothing in common, each subject is one theme.

    `sums` are the points' own, background and all. A stream that is mostly one subject keeps that subject's parts.
    """
    centres = unit(group_sums(sums, np.ones(len(sums), np.float32), labels))
    cosines, sizable = centres @ centres.T, np.bincount(labels, masses) >= 3
    # Many varied texts bear out their themes. A few, or ones so alike that they share points, split on mere wording.
    varied = len(masses) > _FEW_POINTS and (masses.sum() < 1.5 * len(masses) or len(masses) > 4 * _FEW_POINTS)
    for alike in _ONE_SUBJECT[-1:] if varied else _ONE_SUBJECT:
        subjects = np.arange(len(centres))
        connect(*map(np.ascontiguousarray, np.nonzero(cosines >= alike)), subjects)
        apart = cosines[np.ix_(sizable, sizable)][subjects[sizable, None] != subjects[sizable]]
        sizes = np.bincount(subjects[labels], masses)
        known = before[(subjects[labels] == sizes.argmax()) & (before >= 0)]
        surging = len(np.unique(known)) == 1 and sizes.max() < min(_SURGING_SUBJECT, masses.sum() - 3)
        modest = sizes.max() <= max(_MAIN_SUBJECT * masses.sum(), _SMALL_SUBJECT)
        if apart.max(initial=0) < _OTHER_SUBJECT * alike and (modest or surging):
            return subjects[labels]
    return labels


def aim_for(graph: Graph, wanted: int, before: np.ndarray | None, least_mass: float) -> np.ndarray:
    """The coarsest partition with at least `wanted` themes, whose closest are then joined."""

    def themes(labels: np.ndarray) -> int:
        return int(np.count_nonzero(np.bincount(labels, graph.masses) >= least_mass))

    resolution = RESOLUTIONS[0]
    labels = graph.communities(resolution, before)
    while themes(labels) < wanted and resolution < 4 * wanted:
        labels = max(labels, graph.communities(resolution := resolution * 1.5, before), key=themes)
    for joined, _, _ in graph.joinings(labels):
        if themes(labels) <= wanted:
            break
        labels = joined
    return labels
