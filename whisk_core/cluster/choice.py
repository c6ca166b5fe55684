"""Choosing how many themes there are."""

import numpy as np

from whisk_core.cluster.communities import Graph, connect, group_sums
from whisk_core.text.table import unit
from whisk_core.threads import in_threads

RESOLUTIONS = (0.15, 0.4, 0.8, 1.3, 2.2, 3.5, 5.5, 8.5)
_POINTS_A_RESOLUTION = 40  # a finer cut than this would leave a handful of points in each theme
_FINAL_PASSES = 3  # one pass of Leiden is enough to compare resolutions
_USUAL_RESOLUTION = 1.1
# All in units of margin.
_DOUBT = 0.011  # for each e-fold away from the usual resolution
_SURE = 5000  # texts at which that doubt is halved
_DETAIL = 0.007  # what an e-fold more themes are worth
_MANY_THEMES, _ROOMY_THEME = (
    16,
    130,
)  # margins understate fine structure: so many more themes of this size are another e-fold
_CLUTTER = 0.02  # for each e-fold more themes than the square root of the texts, which nobody reads
_CHANCE = 0.14  # what small themes have by luck, for each theme a text
_SMOOTHING = 0.25  # each resolution's merit borrows this much from either neighbour, since Leiden's results are noisy
_JOIN_GAIN = 0.003
_UPHEAVAL = 0.015  # the price of moving every text to another theme
_JOINABLE = 0.3  # cosine below which two themes are different subjects
_MOST_TO_JOIN = 48
_ONE_SUBJECT = (0.35, 0.42, 0.5, 0.6)  # cosines at which themes might be one subject,
_OTHER_SUBJECT = 0.6  # if all other pairs are under this share of it
_SURGING_SUBJECT = 400  # texts up to which a known theme may outgrow the others and stay whole
_MAIN_SUBJECT, _SMALL_SUBJECT = 0.7, 24  # a share, and a number of texts


def merit(graph: Graph, labels: np.ndarray, before: np.ndarray | None, likeness: np.ndarray | None = None) -> float:
    """A partition's margin, less what chance would give and what it would cost those who know the themes already."""
    themes = max(1, int(np.count_nonzero(np.bincount(labels) > 1)))
    size = graph.masses.sum()
    detail = np.log(themes) + min(themes, size / _ROOMY_THEME) / _MANY_THEMES
    price = _CHANCE * themes / size + _CLUTTER * max(0, np.log(themes / size**0.5))
    value = graph.margin(labels, likeness) + _DETAIL * detail - price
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
    tried = [
        each
        for each in RESOLUTIONS
        if each * _POINTS_A_RESOLUTION <= max(min(len(graph.masses), graph.masses.sum()), 55)
    ]

    merits = in_threads(lambda resolution: merit(graph, graph.communities(resolution, before), before), tried)
    smooth = np.convolve(np.pad(merits, 1, "edge"), [_SMOOTHING, 1 - 2 * _SMOOTHING, _SMOOTHING], "valid")
    doubt = _DOUBT * np.abs(np.log(np.array(tried) / _USUAL_RESOLUTION)) / (1 + graph.masses.sum() / _SURE)
    best = int(np.argmax(smooth - doubt))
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
    for alike in _ONE_SUBJECT:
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
