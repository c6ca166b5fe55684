"""Where Chinese and Japanese words start and end, so that a label is made of whole ones."""

from collections.abc import Callable
from functools import cache

import numpy as np

from whisk_core.quotes.cues import NAMEABLE, NEGATION
from whisk_core.quotes.reading import Reading
from whisk_core.text.characters import HAN, HIRAGANA, KATAKANA, LAST, character_table

_MAX_CHARACTERS = 6000  # enough to find a theme's usual phrases
_WORTH_SEGMENTING = 0.2  # of the texts: loading the dictionary is slow, and a few stray ones name no theme
_NO = ord("の")
_NOUNS = {"n": 1.0, "j": 1.0, "l": 0.8, "s": 0.6, "v": 0.3, "a": 0.3, "b": 0.3, "i": 0.3, "x": 0.3}


@cache
def _simplifier() -> Callable[[str], str]:
    from opencc import OpenCC

    return OpenCC("t2s").convert


def mark_words(reading: Reading, places: np.ndarray) -> bool:
    """Correct `places` for scripts without spaces, whose tokens overlap. Returns whether most tokens are such."""
    initial, (opens, inside, closes) = reading.codes[reading.start], places.T
    kind = character_table()[np.minimum(initial, LAST)] >> 24
    han, hiragana, nameable = kind == HAN, kind == HIRAGANA, reading.cues & NAMEABLE > 0
    inside[hiragana] = 0.85 * ((initial == _NO) & (reading.end - reading.start == 1))[hiragana]
    words = han | (kind == KATAKANA)
    opens[words] = closes[words] = nameable[words]
    inside[words] = reading.content[words]
    overlaps = reading.start[1:] < reading.end[:-1]
    opens[1:][overlaps] = closes[:-1][overlaps] = 0
    if reading.analysis.languages.count("zh") >= _WORTH_SEGMENTING * len(reading.excerpts):
        _mark_chinese(reading, han, opens, closes)
    return bool(han.mean() > 0.4)


def _mark_chinese(reading: Reading, han: np.ndarray, opens: np.ndarray, closes: np.ndarray) -> None:
    import rjieba

    analysis = reading.analysis
    starts, ends = np.zeros((2, len(reading.codes)))
    marked = np.zeros(len(analysis.texts), np.bool_)
    origins = np.cumsum([0, *(len(text) + 1 for text in analysis.texts)]).tolist()
    room = _MAX_CHARACTERS
    for index, text in enumerate(analysis.texts):
        if analysis.languages[index] != "zh" or room <= 0:
            continue
        text = text[:room].encode(errors="replace").decode()
        simplified = _simplifier()(text)  # jieba's dictionary has only simplified characters
        at = origins[index]
        for word, tag in rjieba.tag(simplified if len(simplified) == len(text) else text):
            if len(word) > 1 or tag[0] == "n" or word in "不没":
                starts[at] = ends[at + len(word)] = 1.0 if tag == "vn" else _NOUNS.get(tag[0], 0)
                starts[at] += word[0] in "不没"
            at += len(word)
        marked[index] = True
        room -= len(text)
    pairs = np.flatnonzero(han & marked[reading.text])
    usable = reading.cues[pairs] & (NAMEABLE | NEGATION) > 0
    opens[pairs] = usable * np.sqrt(np.minimum(starts[reading.start[pairs]], 1))
    closes[pairs] = usable * ends[reading.end[pairs]]
