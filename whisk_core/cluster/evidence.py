"""What the ledger and the samples know of a stream's points, for deciding which of them make a theme."""

import numpy as np

from whisk_core.cluster.context import ORDERED_TEXTS, SPOKESMEN, order_pull, word_pull
from whisk_core.cluster.frequencies import Frequencies
from whisk_core.cluster.ledger import Ledger
from whisk_core.cluster.points import Points
from whisk_core.cluster.samples import Samples
from whisk_core.cluster.tally import Tally
from whisk_core.text.table import unit

_SIDE_VOICES = 2  # an issue that is nobody's main point needs this many times the texts


class Evidence:
    def __init__(
        self, points: Points, ledger: Ledger, samples: Samples, in_slot: Tally, frequencies: Frequencies | None
    ) -> None:
        """`frequencies` is None under an encoder, which reads words in their context already."""
        self.texts = in_slot.count[:-1]  # in each point, copies included
        self.distinct = int(in_slot.distinct.sum())
        self._mentions = in_slot.mentions[:-1]
        self._points, self._ledger, self._samples, self._frequencies = points, ledger, samples, frequencies

    def in_context(self, directions: np.ndarray, background: np.ndarray) -> np.ndarray:
        rows, some = self._ledger.rows, slice(None, None, self.distinct // ORDERED_TEXTS + 1)
        slots = self._points.slots(rows["point"][some][rows["group"][some] == rows["seq"][some]])
        drawn = directions + order_pull(directions, slots[slots >= 0])
        if self._frequencies:
            most = SPOKESMEN if self.distinct < ORDERED_TEXTS else 1  # a point of many texts needs less help
            drawn += word_pull(directions, background, *self._samples.spokesmen(most), self._frequencies)
        return unit(drawn)

    def supported(self, labels: np.ndarray, least: int) -> np.ndarray:
        """Whether each group, and last the unthemed, has enough texts or is raised by enough different ones."""
        bins, ledger = labels.max(initial=-1) + 2, self._ledger
        labels = labels % bins
        supported = np.bincount(labels, self.texts, bins) >= least
        raised = np.append(labels, bins - 1)[self._points.slots(ledger.sides["point"])]
        doubtful = np.flatnonzero(~supported[raised])
        # The paragraphs of a form letter and its variants are raised by many texts, but by few points.
        raisers = self._points.slots(ledger.rows["point"][ledger.row_of(ledger.sides["group"][doubtful])])
        voices = np.bincount(np.unique(raisers * np.int64(bins) + raised[doubtful]) % bins, minlength=bins)
        mentions = np.bincount(labels, self._mentions, bins)
        return supported | (voices >= np.maximum(_SIDE_VOICES * least, np.minimum(mentions, 40 * least) / 2))
