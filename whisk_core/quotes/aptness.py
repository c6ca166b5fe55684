"""How well a sentence speaks for its theme, and how much it adds to the quotes before it."""

import numpy as np

from whisk_core.jit import kernel
from whisk_core.quotes.cues import CONTENT, NAMEABLE, PRAISE, WEAK
from whisk_core.quotes.labels import Naming
from whisk_core.quotes.reading import Reading

_ENOUGH_NEWS = 0.75  # in substance: a plain noun unlike any before it has about 0.7
_ENOUGH_NEW_SHARE = 0.33
_SAME_MEANING = 0.62  # a cosine
_PARTS, _KEYWORD = (1.0, 0.7, 0.6), 0.25
_AS_SUBJECT = 1.5  # a sentence is about what it names first


def aptness(reading: Reading, naming: Naming) -> tuple[np.ndarray, np.ndarray]:
    """For each sentence, how central it is to the theme, and how much of the label it holds: about 1 a phrase."""
    stems, in_label = reading.stems, np.zeros(len(reading.stem_keys))
    for phrase in naming.keywords if naming.parts else ():
        whole = _PARTS[naming.parts.index(phrase)] if phrase in naming.parts else _KEYWORD
        for stem in phrase.stems:
            in_label[stem] = whole / len(phrase.stems)
    centrality, mentions = np.zeros((2, len(reading.lengths)))
    _weigh(
        (reading.analysis.token_ends, reading.analysis.stem, reading.cues),
        (stems.rarity, stems.substance, stems.salience, stems.closeness, in_label),
        np.zeros(len(in_label), np.int64),
        centrality,
        mentions,
    )
    return centrality, mentions


@kernel
def _weigh(
    tokens: tuple[np.ndarray, ...],
    stems: tuple[np.ndarray, ...],
    counted_in: np.ndarray,
    centrality: np.ndarray,
    mentions: np.ndarray,
) -> None:
    token_ends, stem, cues = tokens
    rarity, substance, salience, closeness, in_label = stems
    most = 1e-9
    for own in range(len(salience)):
        most = max(most, salience[own] * max(closeness[own], 0.05))
    for sentence in range(len(centrality)):
        along, squares, telling, place = 0.0, 1e-9, 0.0, 0
        for at in range(token_ends[sentence], token_ends[sentence + 1]):
            own = stem[at]
            if cues[at] & CONTENT and counted_in[own] <= sentence:
                counted_in[own] = sentence + 1
                along += rarity[own] * substance[own] * closeness[own]
                squares += (rarity[own] * substance[own]) ** 2
                # Squared, so that one of the theme's main words counts for more than many lesser ones.
                telling += (salience[own] * max(closeness[own], 0.05) / most) ** 2
                mentions[sentence] += in_label[own] * (_AS_SUBJECT if place < 2 else 1.0)
                place += 1
        # The cosine of the sentence's summed word vectors with the centre, were its words unrelated to each other.
        nearness = along / np.sqrt(squares)
        centrality[sentence] = max(nearness, 0.05) * (min(np.sqrt(telling), 1.0) + 0.05) ** 0.7


def adds_to(reading: Reading, words: list[int], said: list[int]) -> bool:
    """Whether enough of a sentence's content stems mean something else than those `said` already."""
    stems = reading.stems
    plain = reading.cues[stems.token[words]] & (NAMEABLE | WEAK | PRAISE) == NAMEABLE
    substance = stems.substance[words]
    likeness = (stems.vectors[words] @ stems.vectors[said].T).max(axis=1, initial=0)
    news = (substance * plain) @ (1 - np.minimum(likeness / _SAME_MEANING, 1))
    return bool(news >= max(_ENOUGH_NEWS, _ENOUGH_NEW_SHARE * substance.sum()))
