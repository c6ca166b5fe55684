"""What marks a meeting: a few speakers who take turns, and talk that only keeps order."""

import re

import numpy as np

from whisk_core.quotes import cues
from whisk_core.quotes.grammar import NAME
from whisk_core.quotes.reading import Reading

_FEWEST_TURNS = 4
_ORDERLY_SHARE = 0.6


def speaker_words(reading: Reading) -> set[str]:
    """The words of the authors' names, where the same few keep speaking."""
    authors = [excerpt.source.author for excerpt in reading.excerpts if excerpt.source.author]
    speakers = set(authors)
    if len(authors) < _FEWEST_TURNS or len(speakers) > 0.7 * len(authors):
        return set()
    return set(re.findall(r"\w+", " ".join(speakers).lower()))


def called_on(reading: Reading) -> np.ndarray:
    """For each stem, the share of its uses that stand alone with a capital, as in "Over to you, Sam."."""
    stem, joined = reading.analysis.stem, reading.cues & cues.JOINED > 0
    alone = (reading.cues & cues.CAPITAL > 0) & ~joined & ~np.roll(joined, 1)
    return np.bincount(stem, alone) / np.bincount(stem)


def runs_meeting(reading: Reading) -> bool:
    """Whether most of the theme's texts call on speakers, keep time or thank the chair, and say little else."""
    texts = len(reading.excerpts)
    formal = np.bincount(reading.text, reading.cues & (cues.PROCEDURE | cues.ORDERLY) > 0, texts)
    plain = reading.cues & (cues.NAMEABLE | cues.PROCEDURE | cues.ORDERLY | cues.WEAK) == cues.NAMEABLE
    said = np.bincount(reading.text, plain & (reading.roles != NAME), texts)
    return bool(np.count_nonzero((formal > 0) & (said <= formal + 1)) >= _ORDERLY_SHARE * texts)
