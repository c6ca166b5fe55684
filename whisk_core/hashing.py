"""Hashes that are the same in every process, and an open-addressed table of them."""

import numpy as np

from whisk_core.instructions import prefetch
from whisk_core.jit import bare_kernel

SEED = np.uint64(0xCBF29CE484222325)
_PRIME = np.uint64(0x100000001B3)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@bare_kernel
def extend(state: np.uint64, value: np.uint64) -> np.uint64:
    """One step of FNV-1a, for characters."""
    return (state ^ value) * _PRIME


@bare_kernel
def scramble(value: np.uint64) -> np.uint64:
    """Spread every bit of a value over the whole word."""
    value = (value ^ (value >> np.uint64(32))) * _GOLDEN
    value = (value ^ (value >> np.uint64(29))) * _GOLDEN
    return value ^ (value >> np.uint64(32))


@bare_kernel
def home(key: np.uint64, size: int) -> int:
    """Where a key first looks in a table of `size` slots, a power of two."""
    return np.int64((key * _GOLDEN) >> np.uint64(32)) & (size - 1)  # type: ignore[return-value]


@bare_kernel
def slot_for(table: np.ndarray, key: np.uint64) -> int:
    """The slot that holds `key`, or the empty one (0) where it belongs."""
    slot = home(key, len(table))
    while table[slot] != key and table[slot] != 0:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@bare_kernel
def find_slots(table: np.ndarray, keys: np.ndarray, insert: bool, slots: np.ndarray) -> None:
    for i in range(len(keys)):
        prefetch(table, home(keys[min(i + 16, len(keys) - 1)], len(table)) * table.itemsize)
        slots[i] = slot_for(table, keys[i])
        if insert:
            table[slots[i]] = keys[i]


def table_size(entries: int) -> int:
    """A power of two that leaves a table at most half full."""
    return 1 << max(4, (2 * entries).bit_length())


class KeyTable:
    """Values by 64-bit key. A missing key reads as zero; of equal keys, the last wins."""

    def __init__(self, keys: np.ndarray, values: np.ndarray, room: int = 0) -> None:
        self.keys = np.zeros(table_size(len(keys) + room), np.uint64)
        self.values = np.zeros(len(self.keys), values.dtype)
        self.values[self.slots(keys, insert=True)] = values

    def slots(self, keys: np.ndarray, insert: bool = False) -> np.ndarray:
        slots = np.empty(len(keys), np.int64)
        find_slots(self.keys, keys, insert, slots)
        return slots

    def get(self, keys: np.ndarray) -> np.ndarray:
        return self.values.take(self.slots(keys))
