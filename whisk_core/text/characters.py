"""Texts as arrays of code points, and what each code point is."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from whisk_core.hashing import SEED, extend
from whisk_core.jit import bare_kernel
from whisk_core.remembered import remembered

# Kinds up to MARK continue a word.
LOWER, UPPER, DIGIT, MARK, HAN, KATAKANA, HIRAGANA, EMOJI, JOINER, SPACE, NEWLINE, TERMINAL, CLOSER, OTHER = range(14)
LAST = 0x1FFFF  # later code points are looked up as this one
PADDING = 16  # line ends after the last text, so that a kernel may look this far ahead
_FOLD_BITS = 24
FOLD_MASK = (1 << _FOLD_BITS) - 1

_RANGES = {
    HAN: [(0x3005, 0x3007), (0x3400, 0x9FFF), (0xF900, 0xFAFF)],
    HIRAGANA: [(0x3041, 0x309F)],
    KATAKANA: [(0x30A1, 0x30FA), (0x30FC, 0x30FF), (0xFF66, 0xFF9F)],
    EMOJI: [(0x231A, 0x23FF), (0x2600, 0x27BF), (0x2B05, 0x2B55), (0x1F000, 0x1FAFF)],
    JOINER: [(0x200D, 0x200D), (0x20E3, 0x20E3), (0xFE0E, 0xFE0F), (0x1F3FB, 0x1F3FF)],
}
_LISTED = {
    NEWLINE: "\n\r\x0b\x0c\x85\u2028\u2029",
    TERMINAL: ".!?…。！？｡؟۔।॥։።‼⁉",
    CLOSER: "\"')]}»«”“’‘›‹」』）】》〉*_",
    MARK: "\u00ad\u200c\u0640",  # soft hyphen, Persian half-space, Arabic stretch
}
# Accents and width are folded away, so that a word is the same word however it was typed.
_FOLDED = [(0xC0, 0x3FF), (0x622, 0x626), (0x1E00, 0x1FFF), (0xFF01, 0xFF5E), (0x1D400, 0x1D7FF)]
_IGNORED = [(0x300, 0x36F), (0x64B, 0x65F), (0x591, 0x5C7)]


@remembered()
def character_table() -> np.ndarray:
    """For each code point, `kind << 24 | folded`. A folded value of 0 is left out of a word's key."""
    codes = np.arange(LAST + 1, dtype=np.uint32)
    characters = codes.view("U1")
    kinds = np.full(len(codes), OTHER, np.uint32)
    folded = codes.copy()
    for kind, test in ((LOWER, "isalpha"), (UPPER, "isupper"), (DIGIT, "isdecimal"), (SPACE, "isspace")):
        kinds[getattr(np.strings, test)(characters)] = kind
    kinds[[code for code in range(0x300, 0x2000) if unicodedata.category(chr(code))[0] == "M"]] = MARK
    for kind, ranges in _RANGES.items():
        for first, last in ranges:
            kinds[first : last + 1] = kind
    for kind, listed in _LISTED.items():
        kinds[list(map(ord, listed))] = kind
    for code in np.flatnonzero(kinds == UPPER).tolist():
        folded[code] = ord(chr(code).lower()[0])
    for first, last in _FOLDED:
        folded[first : last + 1] = [
            ord(unicodedata.normalize("NFKD", chr(code)).lower()[0]) for code in range(first, last + 1)
        ]
    for first, last in _IGNORED:
        folded[first : last + 1] = 0
    folded[list(map(ord, _LISTED[MARK] + "'’ʼ´"))] = 0
    return kinds << _FOLD_BITS | folded


@bare_kernel
def kind_of(table: np.ndarray, code: int) -> int:
    return np.int64(table[min(code, LAST)] >> _FOLD_BITS)  # type: ignore[return-value]


def lengths_of(texts: Sequence[str]) -> np.ndarray:
    return np.fromiter(map(len, texts), np.int64, len(texts))


def code_points(texts: Sequence[str], lengths: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """All the texts in one array, each followed by a line end, and the offset at which each starts."""
    starts = np.zeros(len(texts) + 1, np.int64)
    np.cumsum((lengths_of(texts) if lengths is None else lengths) + 1, out=starts[1:])
    return np.array(["\n".join([*texts, "\n" * PADDING])]).view(np.uint32), starts


@bare_kernel
def _hash_words(codes: np.ndarray, starts: np.ndarray, table: np.ndarray, keys: np.ndarray) -> None:
    for i in range(len(keys)):
        key = SEED
        for at in range(starts[i], starts[i + 1] - 1):
            folded = table[min(codes[at], LAST)] & FOLD_MASK
            if folded:
                key = extend(key, np.uint64(folded))
        keys[i] = key


def word_keys(words: Sequence[str]) -> np.ndarray:
    """The keys that these words get when they are found in a text."""
    keys = np.empty(len(words), np.uint64)
    _hash_words(*code_points(words), character_table(), keys)
    return keys
