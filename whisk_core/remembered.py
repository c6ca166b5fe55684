"""Tables that take a while to build and are the same in every run are kept beside the compiled kernels."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from importlib.util import find_spec
from typing import Any, TypeVar

from numba.core.caching import FunctionCache

T = TypeVar("T")


def remembered(*modules: str) -> Callable[[Callable[[], T]], Callable[[], T]]:
    """Build the table again whenever its own file, or that of one of these modules, has changed."""

    def decorate(build: Callable[[], T]) -> Callable[[], T]:
        @cache
        @wraps(build)
        def table() -> T:
            stamps = [_stamp(name) for name in (build.__module__, *modules)]
            try:
                store = FunctionCache(build)._cache_file
            except RuntimeError:  # no folder can be written
                return build()
            made_from, value = store.load("table") or (None, None)
            if value is None or made_from != stamps:
                value = build()
                with suppress(OSError):
                    store.save("table", (stamps, value))
            return value

        return table

    return decorate


def _stamp(module: str) -> tuple[float, int]:
    spec: Any = find_spec(module)
    status = os.stat(spec.origin)
    return status.st_mtime, status.st_size
