"""What the clusterer needs of a scanned text: its passages, their words, and hashes that reveal copies."""

from typing import NamedTuple

import numpy as np

from whisk_core.hashing import SEED, scramble
from whisk_core.instructions import either
from whisk_core.jit import bare_kernel
from whisk_core.text.characters import DIGIT, EMOJI, HAN, KATAKANA
from whisk_core.text.languages import ENGLISH, NEGATION, NOD, PARTICLE, SILENT, STANCE
from whisk_core.text.sentences import FIRST, FROM, SIGNATURE, STOP, TO
from whisk_core.text.tokens import KIND, WORD
from whisk_core.text.words import Words

SKETCH_BYTES = 32  # the last one sums the text's negations and stance words
_SKETCH_WORDS = 12  # in a shorter text, one changed word makes another text
_LONG_TEXT_WORDS = 36
_LONG_TEXT_SENTENCES = 3
_PASSAGE_WORDS = 7
_MOST_PASSAGES = 48
_ROLL = np.uint64(0x9E3779B97F4A7C15)


class Passages(NamedTuple):
    """The columns of a `Prepared`, then room to work in."""

    content: np.ndarray
    fingerprint: np.ndarray
    sketch: np.ndarray
    passage_ends: np.ndarray
    spans: np.ndarray
    word_ends: np.ndarray
    words: np.ndarray
    highest: np.ndarray

    def trimmed(self) -> "Passages":
        count = self.passage_ends[-1]
        return self._replace(
            spans=self.spans[:count], word_ends=self.word_ends[: count + 1], words=self.words[: self.word_ends[count]]
        )


def room_for_passages(texts: int, characters: int) -> Passages:
    most = texts + characters // _PASSAGE_WORDS + 1
    word_ends = np.empty(most + 1, np.int32)
    word_ends[0] = 0
    return Passages(
        *(np.empty(texts, np.uint64), np.empty(texts, np.uint64), np.empty((texts, SKETCH_BYTES), np.uint8)),
        *(np.zeros(texts + 1, np.int32), np.empty((most, 2), np.int32), word_ends, np.empty(characters, np.int32)),
        np.zeros(SKETCH_BYTES, np.uint32),
    )


@bare_kernel
def _hash_content(codes: np.ndarray, length: int) -> np.uint64:
    state = SEED
    for at in range(0, length, 3):  # three code points fit one word
        third = codes[at + 2] if at + 1 < length else 0
        packed = np.uint64(codes[at]) | np.uint64(codes[at + 1]) << np.uint64(21) | np.uint64(third) << np.uint64(42)
        state = (state ^ packed) * _ROLL
        state ^= state >> np.uint64(29)
    return scramble(state + np.uint64(length + 1))


@bare_kernel
def find_passages(
    codes: np.ndarray,
    origin: int,
    end: int,
    tokens: np.ndarray,
    sentences: np.ndarray,
    language: int,
    vocabulary: Words,
    found: Passages,
    text: int,
) -> None:
    """Fill in one text's part of `found`. A text of nothing but filler gets one passage with no words."""
    contents, fingerprints, sketches, passage_ends, spans, word_ends, words, highest = found
    keys, traits, last_use = vocabulary.keys, vocabulary.traits, vocabulary.last_use
    passages = np.int64(passage_ends[text])
    count = np.int64(word_ends[passages])
    first, stop = 0, len(sentences)
    while stop > first and sentences[stop - 1, SIGNATURE]:
        stop -= 1
    stop_word = PARTICLE | 1 << max(language, ENGLISH)
    silent = PARTICLE | SILENT if language <= ENGLISH else stop_word
    fingerprint = previous = np.uint64(0)
    stance = meaningful = paired = 0
    text_start, first_passage = count, passages
    passage_words = _PASSAGE_WORDS
    if stop > first:
        passage_words = max(passage_words, (sentences[stop - 1, STOP] - sentences[first, FIRST]) // _MOST_PASSAGES)
    for sentence in range(first, stop):
        if sentence == first or count - word_ends[passages - 1] >= passage_words:
            spans[passages, 0] = sentences[sentence, FROM] - origin
            passages += 1
        # Which words are stop words cannot be foreseen, so each step is worked out and then kept or not.
        passage_start, own = word_ends[passages - 1], tokens[sentences[sentence, FIRST] : sentences[sentence, STOP]]
        for i in range(len(own)):
            word, kind = np.uint32(own[i, WORD]), own[i, KIND]
            trait, key = traits[word], keys[word]
            # "RT @name" at the start is left out.
            lead = not fingerprint and trait & SILENT and i + 1 < len(own) and own[i + 1, WORD] == 0
            fingerprint = either((word > 0) & (not lead), (fingerprint + key) * _ROLL, fingerprint)
            stance += (np.int64(key >> np.uint64(40)) | 1) * (trait & (NEGATION | STANCE) > 0)

            first_use = (trait & silent == 0) & (last_use[word] <= passage_start)  # a passage counts each word once
            words[np.uint64(count)] = word
            count += first_use
            last_use[word] = either(first_use, np.int32(count), last_use[word])

            telling = trait & (silent | stop_word) == 0
            meaningful += (
                telling & ((kind < DIGIT) | ((kind >= HAN) & (kind <= KATAKANA))) & (trait & (NEGATION | NOD) == 0)
            )
            paired += telling & (kind != EMOJI)
            pair = (previous * _ROLL + key) * _ROLL
            previous = either(telling, key, previous)
            bin_ = (pair >> np.uint64(40)) * np.uint64(SKETCH_BYTES - 1) >> np.uint64(24)
            highest[bin_] = max(highest[bin_], either(telling, np.uint32(pair >> np.uint64(8)), np.uint32(0)))
        spans[passages - 1, 1] = sentences[sentence, TO] - origin
        word_ends[passages] = count
    if passages > first_passage:
        whole = count - text_start < _LONG_TEXT_WORDS or stop - first < _LONG_TEXT_SENTENCES or not meaningful
        short_tail = passages - first_passage > 1 and count - word_ends[passages - 1] < passage_words // 2
        if whole or short_tail:
            reach = spans[passages - 1, 1]
            passages = first_passage + 1 if whole else passages - 1
            spans[passages - 1, 1] = reach
        while count > text_start and not meaningful:
            count -= 1
            last_use[words[count]] = 0
        word_ends[passages] = count
    passage_ends[text + 1] = passages
    contents[text] = _hash_content(codes[origin:], end - origin)
    fingerprints[text] = scramble(fingerprint) if fingerprint else contents[text]
    sketch = sketches[text]
    for byte in range(SKETCH_BYTES):
        sketch[byte] = (np.uint32(highest[byte] % np.uint32(255)) + 1) * (
            (highest[byte] > 0) & (paired >= _SKETCH_WORDS)
        )
    for byte in range(SKETCH_BYTES):
        highest[byte] = 0
    sketch[SKETCH_BYTES - 1] = stance & 255
