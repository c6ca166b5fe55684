"""How whisk compiles and runs its hot loops: cached on disk, and free of the interpreter lock."""

import logging
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import numba
from numba.core import event

T = TypeVar("T")
_REORDER = {"reassoc", "contract", "nsz"}


class _CompileNotice(event.Listener):
    """Says once why a first run is slow."""

    said = False

    def on_start(self, _: event.Event) -> None:
        if not self.said:
            self.said = True
            logging.getLogger(__name__).info(
                "compiling for this machine, which takes some seconds and is done only once"
            )

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())


def _compile(function: Callable[..., Any], **options: Any) -> Any:
    options.update(nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # no folder can be written, so compile on each run
        return numba.njit(function, **options)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile with exact floating-point order."""
    return _compile(function)


def bare_kernel(function: Callable[..., Any]) -> Any:
    """Compile a loop that makes no arrays, letting sums be reordered so that they use vector instructions.

    Without reference counts, calls cost nothing and compile sooner.
    """
    return _compile(function, fastmath=_REORDER, _nrt=False, forceinline=True)


def thread_count() -> int:
    """The cores that this process may use, or `WHISK_THREADS`."""
    return int(os.environ.get("WHISK_THREADS", 0)) or numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


@cache
def _pool(threads: int, _process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, thread_name_prefix="whisk")


def in_threads(work: Callable[[Any], T], items: Iterable[Any], threads: int | None = None) -> list[T]:
    """`work(item)` for each item, in order. `work` must not call `in_threads` itself."""
    threads = threads or thread_count()
    items = list(items)
    if threads == 1 or len(items) < 2:
        return [work(item) for item in items]
    return list(_pool(threads, os.getpid()).map(work, items))
