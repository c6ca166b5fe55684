"""Work in child processes, where threads would only wait for the interpreter lock."""

import gc
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, BinaryIO, NoReturn, TypeVar

from whisk_core.threads import end_threads, thread_count
from whisk_schemas.errors import WhiskError

T = TypeVar("T")
_PIPE_BYTES = 1 << 20
_WORTH_SHARING = 0.15  # seconds of work
_MOST_PROCESSES = 8


def can_fork() -> bool:
    """Forking is safe only on Linux with no other thread running, and of use only with a second core."""
    return sys.platform == "linux" and threading.active_count() == 1 and thread_count() > 1


def in_processes(work: Callable[[Any], T], items: Sequence[Any]) -> list[T]:
    """`work(item)` for each item, in order. What `work` changes may be lost with the process that ran it.

    The first items are done here, which loads what the rest need and shows whether they are worth sharing.
    """
    results: list[T] = []
    for done, item in enumerate(items, 1):
        started = time.monotonic()
        results.append(work(item))
        if (left := len(items) - done) > 1 and (time.monotonic() - started) * left > _WORTH_SHARING:
            end_threads()
            # A library that has been used, such as an encoder's, may have threads that Python does not know of.
            if can_fork() and len(os.listdir("/proc/self/task")) == 1:
                return results + _shared(work, items[done:])
    return results


def _shared(work: Callable[[Any], T], items: Sequence[Any]) -> list[T]:
    count = min(thread_count(), len(items), _MOST_PROCESSES)

    def share(first: int) -> Iterator[list[T]]:
        os.environ["WHISK_THREADS"] = "1"  # the other cores have processes of their own
        gc.freeze()  # a collection would copy every page that it looks at
        yield list(map(work, items[first::count]))

    results: list[Any] = [None] * len(items)
    with ExitStack() as children:
        for first, made in enumerate([children.enter_context(forked(share(first))) for first in range(count)]):
            (results[first::count],) = made
    return results


@contextmanager
def forked(items: Iterable[T]) -> Iterator[Iterator[T]]:
    """The items, made by a child process. What it raises is raised here."""
    import fcntl

    reading, writing = os.pipe()
    with suppress(OSError):  # the usual size only costs time
        fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    if (child := os.fork()) == 0:
        os.close(reading)
        _send(items, open(writing, "wb"))  # noqa: SIM115 - it ends with the process
    os.close(writing)
    try:
        yield _receive(reading)
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)


def _send(items: Iterable[Any], pipe: BinaryIO) -> NoReturn:
    """Each item in a tuple, then None or an exception."""
    try:
        ending = None
        try:
            for item in items:
                pickle.dump((item,), pipe, pickle.HIGHEST_PROTOCOL)
                pipe.flush()
        except Exception as error:
            error.add_note("In a child process:\n" + traceback.format_exc())
            ending = error
        pipe.write(pickle.dumps(ending))
        pipe.flush()
    finally:
        os._exit(0)


def _receive(descriptor: int) -> Iterator[Any]:
    with open(descriptor, "rb") as pipe:
        try:
            while isinstance(message := pickle.load(pipe), tuple):
                yield message[0]
        except (EOFError, pickle.UnpicklingError):
            raise WhiskError("one of whisk's processes was stopped, perhaps for lack of memory") from None
    if message is not None:
        raise message
