"""Spreading work that is free of the interpreter lock over the cores."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numba

T = TypeVar("T")
_pools: dict[tuple[int, int], ThreadPoolExecutor] = {}  # by size and process


def thread_count() -> int:
    """The cores that this process may use, or `WHISK_THREADS`."""
    return int(os.environ.get("WHISK_THREADS", 0)) or numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


def _pool(threads: int) -> ThreadPoolExecutor:
    key = threads, os.getpid()
    return _pools.get(key) or _pools.setdefault(key, ThreadPoolExecutor(threads, thread_name_prefix="whisk"))


def end_threads() -> None:
    """As before a fork. They start again when needed."""
    while _pools:
        _pools.popitem()[1].shutdown()


def in_threads(work: Callable[[Any], T], items: Iterable[Any], threads: int | None = None) -> list[T]:
    """`work(item)` for each item, in order. This thread takes part, so busy cores never make it slower."""
    threads, waiting = threads or thread_count(), list(enumerate(items))
    results: list[Any] = [None] * len(waiting)
    queue = iter(waiting)

    def take_turns() -> None:
        for place, item in queue:
            results[place] = work(item)

    others = [_pool(threads).submit(take_turns) for _ in range(min(threads, len(waiting)) - 1)]
    take_turns()
    for other in others:
        if not other.cancel():  # one that has not begun has nothing left to do
            other.result()
    return results
