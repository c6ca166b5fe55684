"""Which language a text is in."""

import numpy as np

from whisk_core.jit import bare_kernel
from whisk_core.text.characters import HAN, HIRAGANA, KATAKANA
from whisk_core.text.languages import CHINESE, ENGLISH, JAPANESE, LANGUAGES, UNDECIDED
from whisk_core.text.tokens import KIND, WORD

_LANGUAGE_COUNT = len(LANGUAGES)
_ANY_LANGUAGE = (1 << _LANGUAGE_COUNT) - 1
BALLOTS = 32  # room for the votes: a whole number of vector registers
_BITS = 1 << np.arange(BALLOTS, dtype=np.uint32)


@bare_kernel
def language_of(tokens: np.ndarray, traits: np.ndarray, votes: np.ndarray) -> int:
    """A text's script names its language, or else its stop words vote. One foreign word is not enough."""
    english = foreign = han = kana = 0
    for i in range(len(tokens)):
        stop_in = traits[tokens[i, WORD]] & _ANY_LANGUAGE
        english += stop_in & 1
        foreign += (stop_in > 0) & (stop_in & 1 == 0)
        han += tokens[i, KIND] == HAN
        kana += (tokens[i, KIND] == HIRAGANA) | (tokens[i, KIND] == KATAKANA)
    best = ENGLISH
    if han + kana > english + foreign:
        best = JAPANESE if kana * 10 > han else CHINESE
    elif foreign * 2 > english:
        for language in range(len(votes)):
            votes[language] = 0
        for i in range(len(tokens)):
            stop_in = np.uint32(traits[tokens[i, WORD]])
            for language in range(len(votes)):
                votes[language] += stop_in & _BITS[language] != 0
        votes[ENGLISH] += 1
        for language in range(_LANGUAGE_COUNT):
            if votes[language] > votes[best]:
                best = language
    return UNDECIDED if best == ENGLISH and english <= foreign else best
