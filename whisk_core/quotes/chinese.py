"""Where Chinese words start and end, so that a label is made of whole ones."""

from collections.abc import Callable
from functools import cache

import numpy as np

from whisk_core.quotes.reading import Reading

_MAX_CHARACTERS = 6000  # enough to find a theme's usual phrases
_NOUNS = {"n": 1.0, "j": 1.0, "l": 0.8, "s": 0.6, "v": 0.3, "a": 0.3, "b": 0.3, "i": 0.3, "x": 0.3}


@cache
def _simplifier() -> Callable[[str], str]:
    from opencc import OpenCC

    return OpenCC("t2s").convert


def mark_words(
    reading: Reading, han: np.ndarray, usable: np.ndarray, opens: np.ndarray, closes: np.ndarray, noun: np.ndarray
) -> None:
    """Set `opens`, `closes` and `noun` for the character pairs of Chinese texts."""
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
    opens[pairs] = usable[pairs] & (starts[reading.start[pairs]] > 0)
    closes[pairs] = usable[pairs] & (ends[reading.end[pairs]] > 0)
    noun[pairs] = np.maximum(ends[reading.end[pairs]], 0.3)
