"""Working ahead of a slow consumer, in order and in bounded memory."""

import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from whisk_core.threads import thread_count

T = TypeVar("T")
_MOST_WORKERS = 4  # the consumer is one thread, so more would only wait
_END = object()


def ahead(work: Callable[[Any], T], items: Iterable[Any], patience: float | None = None) -> Iterator[T | None]:
    """`work(item)` for each item, done in other threads. Gives None whenever nothing comes for `patience` seconds."""
    workers = max(1, min(thread_count() - 1, _MOST_WORKERS))
    pending: queue.Queue[Any] = queue.Queue(workers + 2)
    abandoned = threading.Event()
    pool = ThreadPoolExecutor(workers, thread_name_prefix="whisk-ahead")

    def feed() -> None:
        last: Any = _END
        try:
            for item in items:
                if abandoned.is_set():
                    return
                pending.put(pool.submit(work, item))
        except BaseException as error:
            last = Future()
            last.set_exception(error)
        pending.put(last)

    # A daemon, since it may be waiting on a pipe that never closes.
    threading.Thread(target=feed, daemon=True, name="whisk-read").start()
    try:
        while True:
            try:
                future = pending.get(timeout=patience)
            except queue.Empty:
                yield None
                continue
            if future is _END:
                return
            yield future.result()
    finally:
        abandoned.set()
        pool.shutdown(wait=False, cancel_futures=True)
        while not pending.empty():
            pending.get_nowait()
