"""What the clusterer needs of a scanned text: its passages, their words, and hashes that reveal copies."""

import numpy as np

from whisk_core.hashing import SEED, scramble
from whisk_core.jit import bare_kernel
from whisk_core.text.characters import DIGIT, EMOJI, HAN, KATAKANA
from whisk_core.text.languages import ENGLISH, NEGATION, PARTICLE, SILENT, STANCE
from whisk_core.text.sentences import FIRST, FROM, SIGNATURE, STOP, TO
from whisk_core.text.tokens import KIND, WORD

SKETCH_BYTES = 32  # the last one sums the text's negations and stance words
_SKETCH_WORDS = 12  # in a shorter text, one changed word makes another text
_LONG_TEXT_WORDS = 36
_LONG_TEXT_SENTENCES = 3
_PASSAGE_WORDS = 7
_MOST_PASSAGES = 48
_ROLL = np.uint64(0x9E3779B97F4A7C15)


@bare_kernel
def hash_contents(codes: np.ndarray, starts: np.ndarray, contents: np.ndarray) -> None:
    for text in range(len(contents)):
        state = SEED
        for at in range(starts[text], starts[text + 1] - 1, 3):  # three code points fit one word
            third = codes[at + 2] if at + 2 < starts[text + 1] else 0
            packed = (
                np.uint64(codes[at]) | np.uint64(codes[at + 1]) << np.uint64(21) | np.uint64(third) << np.uint64(42)
            )
            state = (state ^ packed) * _ROLL
            state ^= state >> np.uint64(29)
        contents[text] = scramble(state + np.uint64(starts[text + 1] - starts[text]))


@bare_kernel
def find_passages(
    starts: np.ndarray,
    tokens: np.ndarray,
    sentences: np.ndarray,
    sentence_ends: np.ndarray,
    languages: np.ndarray,
    keys: np.ndarray,
    traits: np.ndarray,
    fingerprints: np.ndarray,
    sketches: np.ndarray,
    passage_ends: np.ndarray,
    spans: np.ndarray,
    word_ends: np.ndarray,
    words: np.ndarray,
    last_use: np.ndarray,
    highest: np.ndarray,
) -> None:
    """A text of nothing but filler gets one passage with no words. `fingerprints` comes holding the content hashes."""
    passages = count = 0
    for text in range(len(languages)):
        first, stop = sentence_ends[text], sentence_ends[text + 1]
        while stop > first and sentences[stop - 1, SIGNATURE]:
            stop -= 1
        stop_word = PARTICLE | 1 << max(languages[text], ENGLISH)
        silent = PARTICLE | SILENT if languages[text] <= ENGLISH else stop_word
        fingerprint = previous = np.uint64(0)
        stance = meaningful = paired = 0
        text_start, first_passage = count, passages
        passage_words = _PASSAGE_WORDS
        if stop > first:
            passage_words = max(passage_words, (sentences[stop - 1, STOP] - sentences[first, FIRST]) // _MOST_PASSAGES)
        for sentence in range(first, stop):
            if sentence == first or count - word_ends[passages - 1] >= passage_words:
                spans[passages, 0] = sentences[sentence, FROM] - starts[text]
                passages += 1
            for i in range(sentences[sentence, FIRST], sentences[sentence, STOP]):
                word, kind = tokens[i, WORD], tokens[i, KIND]
                trait, key = traits[word], keys[word]
                if word and (
                    fingerprint
                    or not (trait & SILENT and i + 1 < sentences[sentence, STOP] and tokens[i + 1, WORD] == 0)
                ):
                    fingerprint = (fingerprint + key) * _ROLL  # "RT @name" at the start is left out
                if trait & (NEGATION | STANCE):
                    stance += int(np.int64(key >> np.uint64(40))) | 1
                if trait & silent:
                    continue
                if last_use[word] <= word_ends[passages - 1]:  # a passage counts each word once
                    words[count] = word
                    count += 1
                    last_use[word] = count
                if not trait & stop_word:
                    meaningful += (kind < DIGIT or HAN <= kind <= KATAKANA) and not trait & NEGATION
                    pair = (previous * _ROLL + key) * _ROLL
                    previous = key
                    paired += kind != EMOJI
                    bin_ = np.int64((pair >> np.uint64(40)) * np.uint64(SKETCH_BYTES - 1) >> np.uint64(24))
                    highest[bin_] = max(highest[bin_], np.int64(pair >> np.uint64(8)) & 0xFFFFFFFF)
            spans[passages - 1, 1] = sentences[sentence, TO] - starts[text]
            word_ends[passages] = count
        if passages > first_passage:
            whole = count - text_start < _LONG_TEXT_WORDS or stop - first < _LONG_TEXT_SENTENCES or not meaningful
            short_tail = passages - first_passage > 1 and count - word_ends[passages - 1] < passage_words // 2
            if whole or short_tail:
                end = spans[passages - 1, 1]
                passages = first_passage + 1 if whole else passages - 1
                spans[passages - 1, 1] = end
            while count > text_start and not meaningful:
                count -= 1
                last_use[words[count]] = 0
            word_ends[passages] = count
        passage_ends[text + 1] = passages
        if fingerprint:
            fingerprints[text] = scramble(fingerprint)
        for byte in range(SKETCH_BYTES - 1):
            sketches[text, byte] = highest[byte] % 255 + 1 if highest[byte] and paired >= _SKETCH_WORDS else 0
            highest[byte] = 0
        sketches[text, SKETCH_BYTES - 1] = stance & 255
