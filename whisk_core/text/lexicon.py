"""The words of recent batches, remembered so that each is looked up once. No result depends on what is remembered."""

import numpy as np

from whisk_core.instructions import either
from whisk_core.jit import bare_kernel
from whisk_core.text.passages import Passages, room_for_passages
from whisk_core.text.scan import scan_codes
from whisk_core.text.table import room_for_rows, spell
from whisk_core.text.words import room_for_words
from whisk_schemas.stages import Vocabulary

_USUAL_ROOM = 100_000
_FULLEST = 0.8  # past this share of its room, a lexicon starts afresh


class _Lexicon:
    def __init__(self, room: int) -> None:
        self.words = room_for_words(room)
        self.vocabulary = room_for_rows(self.words.keys)
        self.spelt = 1


_idle: list[_Lexicon] = []  # one for each thread that has been at work at the same time


def read_passages(codes: np.ndarray, starts: np.ndarray) -> tuple[Passages, Vocabulary]:
    """A batch's passages, whose words are numbered in a vocabulary of the batch's own."""
    try:
        lexicon = _idle.pop()
    except IndexError:
        lexicon = _Lexicon(_USUAL_ROOM)
    while scan_codes(codes, starts, lexicon.words, passages := room_for_passages(len(starts) - 1, len(codes))) is None:
        lexicon = _Lexicon(2 * len(lexicon.words.keys) if lexicon.spelt == 1 else max(_USUAL_ROOM, len(codes) // 6))
    words, passages = lexicon.words, passages.trimmed()
    spell(codes, words.spellings, lexicon.vocabulary, lexicon.spelt, int(words.size[0]))
    lexicon.spelt = int(words.size[0])

    used = np.empty(min(len(passages.words), lexicon.spelt) + 1, np.int32)
    own = _part_of(lexicon.vocabulary, used[: _renumber(passages.words, words.last_use, used)].astype(np.intp))
    if lexicon.spelt < _FULLEST * len(words.keys):
        _idle.append(lexicon)
    return passages, own


@bare_kernel
def _renumber(words: np.ndarray, last_use: np.ndarray, used: np.ndarray) -> int:
    """Number the words from 0 in order of first use, list their old numbers in `used`, and clear `last_use`."""
    count = np.int32(0)
    for i in range(len(words)):
        word = np.uint32(words[i])
        new = last_use[word] >= 0
        used[count] = word
        last_use[word] = either(new, np.int32(~count), last_use[word])
        words[i] = ~last_use[word]
        count = np.int32(count + new)
    for word in used[:count]:
        last_use[word] = 0
    return count  # type: ignore[return-value]


def _part_of(whole: Vocabulary, words: np.ndarray) -> Vocabulary:
    firsts = whole.row_ends[words]
    sizes = whole.row_ends[words + 1] - firsts
    row_ends = np.zeros(len(words) + 1, np.int32)
    np.cumsum(sizes, out=row_ends[1:])
    rows = whole.rows[np.repeat(firsts - row_ends[:-1], sizes) + np.arange(row_ends[-1])]
    return Vocabulary(whole.keys[words], whole.lengths[words], row_ends, rows)
