"""The loops that give each arriving text its id, or recognise it as a redelivery."""

import numpy as np

from whisk_core.hashing import SEED, extend, home
from whisk_core.instructions import prefetch
from whisk_core.jit import bare_kernel
from whisk_schemas.stamps import Ids

SUFFIX_MARK = "~"
SUFFIX_SHIFT = 44  # leaves about six digits of the content hash
_MARK = np.uint64(ord(SUFFIX_MARK))


@bare_kernel
def _hash_ids(data: np.ndarray, ends: np.ndarray, keys: np.ndarray) -> None:
    for i in range(len(keys)):
        key = SEED
        for byte in data[ends[i] : ends[i + 1]]:
            key = extend(key, np.uint64(byte))
        keys[i] = key


def id_keys(ids: Ids) -> np.ndarray:
    """An empty id's key is SEED."""
    keys = np.empty(len(ids.ends) - 1, np.uint64)
    _hash_ids(ids.data, ids.ends, keys)
    return keys


@bare_kernel
def _with_number(key: np.uint64, number: int) -> np.uint64:
    """The key of an id that goes on with the digits of `number`."""
    power = 1
    while power * 10 <= number:
        power *= 10
    while power:
        key = extend(key, np.uint64(48 + number // power % 10))
        power //= 10
    return key


def suffix(content: int) -> str:
    """What follows an id that other words have already taken. It comes from the words, so a resend gets the same."""
    return f"{SUFFIX_MARK}{content >> SUFFIX_SHIFT}"


@bare_kernel
def probe(index: np.ndarray, keys: np.ndarray, gone: np.ndarray, key: np.uint64) -> int:
    """The slot of `index` that leads to the kept row with this key, or else an empty slot. Slots hold row + 1."""
    slot = home(key, len(index))
    while index[slot] and (keys[index[slot] - 1] != key or gone[index[slot] - 1]):
        slot = (slot + 1) & (len(index) - 1)
    return slot


@bare_kernel
def prefetch_probe(index: np.ndarray, keys: np.ndarray, coming: np.ndarray) -> None:
    """Ask memory for the slot of a key that is far ahead, and for the rows that a nearer one will be compared with."""
    prefetch(index, home(coming[min(16, len(coming) - 1)], len(index)) * index.itemsize)
    slot = home(coming[min(8, len(coming) - 1)], len(index))
    for each in (slot, (slot + 1) & (len(index) - 1)):
        prefetch(keys, (np.int64(index[each]) - 1) * keys.itemsize)


@bare_kernel
def build_index(index: np.ndarray, keys: np.ndarray, gone: np.ndarray, rows: int) -> None:
    for row in range(rows):
        slot = probe(index, keys, gone, keys[row])
        if index[slot] == 0 and not gone[row]:
            index[slot] = row + 1


@bare_kernel
def admit(
    given_keys: np.ndarray,
    contents: np.ndarray,
    index: np.ndarray,
    key_column: np.ndarray,
    number_column: np.ndarray,
    content_column: np.ndarray,
    gone_column: np.ndarray,
    size: int,
    shown: int,
    next_number: int,
    rows: np.ndarray,
    displaced: np.ndarray,
) -> int:
    """Fill `rows` with each text's new row or -1, and return the next free number.

    The number column holds a numbered text's id, 0 for a given id, or minus the count of its suffixes.
    A numbered text that nobody has seen yet (its row is `shown` or later) gives way to a given id.
    """
    for i in range(len(contents)):
        row = size
        number = 0
        prefetch_probe(index, key_column, given_keys[i:])
        key = given_keys[i]
        slot = 0
        to_number = row if key == SEED else -1
        while to_number != row:
            slot = probe(index, key_column, gone_column, key)
            holder = index[slot] - 1
            if holder < 0:
                break
            if number_column[holder] > 0 and holder >= shown:
                to_number = displaced[i] = holder
                break
            if content_column[holder] == contents[i]:
                row = -1
                break
            key = _with_number(extend(key, _MARK), np.int64(contents[i] >> np.uint64(SUFFIX_SHIFT)))
            number -= 1
        rows[i] = row
        if row < 0:
            continue
        size += 1
        content_column[row] = contents[i]
        gone_column[row] = False
        if to_number != row:
            key_column[row], number_column[row] = key, number
            index[slot] = row + 1
        while to_number >= 0:
            key = _with_number(SEED, next_number)
            slot = probe(index, key_column, gone_column, key)
            if index[slot] == 0:
                key_column[to_number], number_column[to_number] = key, next_number
                index[slot] = to_number + 1
                to_number = -1
            next_number += 1
    return next_number
