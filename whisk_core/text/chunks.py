"""A short cut to a text's tokens. What stands between two spaces is read once, and then recognised by its hash.

Reading letter by letter is slow because no processor can foresee where a word ends. Nothing here branches on that.
"""

from hashlib import shake_128
from typing import NamedTuple

import numpy as np

from whisk_core.instructions import prefetch
from whisk_core.jit import bare_kernel
from whisk_core.text.characters import PADDING
from whisk_core.text.tokens import END, KIND, START, WORD, find_tokens
from whisk_core.text.words import Words

_LONGEST = PADDING
_FACTORS = np.frombuffer(shake_128(b"chunks").digest(8 * _LONGEST), np.uint64)


class Chunks(NamedTuple):
    """Those of the text in hand."""

    ends: np.ndarray
    hashes: np.ndarray
    factors: np.ndarray


def room_for_chunks(longest_text: int) -> Chunks:
    return Chunks(np.empty(longest_text + 2, np.int64), np.empty(longest_text + 2, np.uint64), _FACTORS)


@bare_kernel
def _hash(codes: np.ndarray, start: int, length: int, factors: np.ndarray) -> np.uint64:
    total = np.uint64(0)
    for i in range(len(factors)):
        total += np.uint64(codes[np.uint64(start + i)] * (i < length)) * factors[i]
    return total


@bare_kernel
def _slot(hash_: np.uint64, known: np.ndarray) -> int:
    return np.int64(hash_ >> np.uint64(40)) & (len(known) - 1)  # type: ignore[return-value]


@bare_kernel
def tokens_by_chunk(
    codes: np.ndarray,
    at: int,
    stop: int,
    table: np.ndarray,
    words: Words,
    chunks: Chunks,
    tokens: np.ndarray,
    count: int,
) -> int:
    """Gives just what `find_tokens` would. Each slot of `words.chunks` holds the latest chunk of one token or none."""
    (ends, hashes, factors), known = chunks, words.chunks
    text, size = codes[at:], np.uint64(1)
    ends[0] = at - 1
    for i in range(stop - at):
        ends[size] = at + i
        size += np.uint64(text[i] <= 32)
    ends[size] = stop
    for i in range(np.int64(size)):
        hashes[i] = _hash(codes, ends[i] + 1, ends[i + 1] - ends[i] - 1, factors)
        prefetch(known, _slot(hashes[i], known) * known.itemsize)
    for i in range(np.int64(size)):
        start, end = ends[i] + 1, ends[i + 1]
        seen = known[_slot(hashes[i], known)]
        token = tokens[count]
        if seen.hash == hashes[i] and end - start <= _LONGEST:
            token[START], token[END] = start + seen.start, start + seen.end
            token[WORD], token[KIND] = seen.word, seen.kind
            count += seen.tokens
            prefetch(words.traits, seen.word * words.traits.itemsize)
            prefetch(words.keys, seen.word * words.keys.itemsize)
            prefetch(words.last_use, seen.word * words.last_use.itemsize)
        else:
            found = find_tokens(codes, start, end, table, words, tokens, count) - count
            count += found
            if found <= 1 and end - start <= _LONGEST:
                seen.hash, seen.tokens, seen.word, seen.kind = hashes[i], found, token[WORD], token[KIND]
                seen.start, seen.end = token[START] - start, token[END] - start
    return count
