"""New themes while they are still small. Communities overlook those, so they are sought among the loosest points."""

from dataclasses import dataclass

import numpy as np

from whisk_core.cluster.communities import group_sums
from whisk_core.cluster.vectors import add_rows
from whisk_core.text.table import unit

_LOOSE, _MOST_LOOSE = 0.6, 500  # the points that may leave to start another theme: by fit, and in number
_TIGHT = 0.3  # how like each other they must be to be considered together,
_COHERENT = 0.25  # how alike on average,
_NOVEL = 0.27  # and how unlike every theme their centre must be,
_NOVEL_WHEN_NEW = 0.4  # or this, for texts that have just come to a stream with themes
_BACKGROUND_SLACK = 0.12  # how much more alike they may be with the stream's background left in
_LOUDEST = 0.25  # no point has more than this share of a new theme's say
_SEED_SHARE, _MOST_SEEDS = 0.4, 24


@dataclass(frozen=True)
class Standing:
    """For each point."""

    sums: np.ndarray
    directions: np.ndarray
    masses: np.ndarray
    fit: np.ndarray
    share: np.ndarray  # of the texts that a new theme needs
    fresh: np.ndarray


def split_off(points: Standing, labels: np.ndarray) -> None:
    """Give a new label to each tight group that is unlike every theme."""
    loose = np.argsort(points.fit, kind="stable")[: min(_MOST_LOOSE, int(np.count_nonzero(points.fit < _LOOSE)))]
    sums, pointing, masses, was = points.sums[loose], points.directions[loose], points.masses[loose], labels[loose]
    share, novel = points.share[loose] * 1.001, np.where(points.fresh[loose], _NOVEL_WHEN_NEW, _NOVEL)
    likeness = pointing @ pointing.T
    np.fill_diagonal(likeness, np.where(masses > 1, (np.einsum("nd,nd->n", sums, pointing) / masses) ** 2, 1))
    close = likeness >= _TIGHT
    support = close @ share
    # Larger groups go first among those equally far from home.
    at_home = (
        close @ (share * np.maximum(points.fit[loose], 0)) / np.maximum(support, 1e-9) - np.minimum(support, 1) / 10
    )
    free, untried = np.ones(len(loose), bool), (support >= _SEED_SHARE) & (at_home < novel)
    bar = _TIGHT + _LOUDEST * np.minimum(share, 1)  # the more texts a point would bring, the better it must fit
    themes = group_sums(points.directions, points.masses, labels)
    whole_themes = group_sums(points.sums, np.ones(len(labels), np.float32), labels)

    for _ in range(_MOST_SEEDS):
        if not untried.any():
            break
        seed = int(np.argmin(np.where(untried, at_home, np.inf)))
        members = close[seed] & free
        for _ in range(2):
            centre = unit(np.minimum(share[members], _LOUDEST) @ pointing[members])
            rest = _without(themes, pointing[members] * masses[members, None], was[members])
            members = free & (pointing @ centre >= np.maximum((pointing @ rest.T).max(axis=1, initial=0), bar))
        untried &= ~close[seed] & ~members
        untried[seed] = False
        if share[members].sum() < 1 or not _is_coherent(likeness[np.ix_(members, members)], masses[members]):
            continue
        nearest = (rest @ centre).max(initial=0)
        whole = (_without(whole_themes, sums[members], was[members]) @ unit(sums[members].sum(axis=0))).max(initial=0)
        if max(nearest, whole - _BACKGROUND_SLACK) < np.average(novel[members], weights=share[members]):
            free &= ~members
            labels[loose[members]] = labels.max() + 1


def _without(themes: np.ndarray, parts: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Each theme's direction once these parts have left it, or zero if nothing stays."""
    rest = themes.copy()
    add_rows(parts, np.full(len(parts), -1, np.float32), owners, rest)
    rest[np.linalg.norm(rest, axis=1) < 0.01] = 0
    return unit(rest)


def _is_coherent(likeness: np.ndarray, masses: np.ndarray) -> bool:
    selves = np.minimum(masses, masses**2).sum()  # a text's likeness to itself says nothing
    return bool(masses @ likeness @ masses - selves >= _COHERENT * (masses.sum() ** 2 - selves))
