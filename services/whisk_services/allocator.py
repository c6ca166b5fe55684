"""Tuning the C allocator for processes that work through batches."""

import ctypes
import sys

_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD = -1, -2, -3  # from malloc.h


def reuse_freed_memory() -> None:
    """Each batch makes arrays of some megabytes. glibc would return each to the system and fault the next in anew."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for option, size in ((_TRIM_THRESHOLD, 128 << 20), (_TOP_PAD, 64 << 20), (_MMAP_THRESHOLD, 16 << 20)):
            mallopt(option, size)
