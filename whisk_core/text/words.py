"""The distinct words that have been met, numbered in order of first use. Word 0 stands for every address."""

from typing import NamedTuple

import numpy as np

from whisk_core.hashing import home, slot_for, table_size
from whisk_core.jit import bare_kernel
from whisk_core.text.characters import HIRAGANA, kind_of
from whisk_core.text.languages import NEGATION, PARTICLE, SILENT, particle_table, trait_table

_CHUNK = np.dtype([("hash", "u8"), ("word", "i4"), ("start", "u1"), ("end", "u1"), ("kind", "u1"), ("tokens", "u1")])


class Words(NamedTuple):
    size: np.ndarray  # one number; past `len(keys)`, there was no room for the rest
    slots: np.ndarray  # a hash table of word numbers
    keys: np.ndarray
    spellings: np.ndarray  # start and end of the word's first use, in the batch that brought it
    traits: np.ndarray  # bits in text.languages
    last_use: np.ndarray  # where a batch's passages last listed the word, or 0
    chunks: np.ndarray  # see text.chunks
    listed_keys: np.ndarray  # the words that have traits
    listed_traits: np.ndarray
    particles: np.ndarray


def room_for_words(count: int) -> Words:
    size, listed = table_size(count), trait_table()
    words = Words(
        *(np.ones(1, np.int64), np.zeros(size, np.uint32)),
        *(np.empty(size // 2, np.uint64), np.empty((size // 2, 2), np.int32), np.empty(size // 2, np.int64)),
        *(np.zeros(size // 2, np.int32), np.zeros(size * 2, np.uint64).view(_CHUNK)),
        *(listed.keys, listed.values, particle_table()),
    )
    words.keys[0], words.spellings[0], words.traits[0] = 1, 0, SILENT | PARTICLE
    return words


@bare_kernel
def number_of(words: Words, key: np.uint64, codes: np.ndarray, table: np.ndarray, start: int, end: int) -> int:
    """The number of the word with this key, which is spelt `codes[start:end]`."""
    slot = home(key, len(words.slots))
    while words.slots[slot]:
        if words.keys[words.slots[slot]] == key:
            return np.int64(words.slots[slot])  # type: ignore[return-value]
        slot = (slot + 1) & (len(words.slots) - 1)
    new = words.size[0]
    words.size[0] += 1
    if new >= len(words.keys):
        return 0
    traits = words.listed_traits[slot_for(words.listed_keys, key)]
    if 0x3000 <= codes[start] <= 0xFFFF and not traits & NEGATION:
        grammar = words.particles[codes[start]] or words.particles[min(codes[end - 1], 0xFFFF)]
        traits |= PARTICLE if grammar or kind_of(table, codes[start]) == HIRAGANA else 0
    words.slots[slot], words.keys[new], words.traits[new] = new, key, traits
    words.spellings[new, 0], words.spellings[new, 1] = start, end
    return new
