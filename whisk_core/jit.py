"""How whisk compiles its hot loops: cached on disk, and free of the interpreter lock."""

import hashlib
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from types import ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher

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


class _QuickCache(FunctionCache):
    """numba loads its whole compiler before it opens a cached function. Code that makes no arrays needs none of it."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            found = self._load_overload(signature, context)
            # Two processes that compile at once may file different signatures under one name.
            return found if found and found.signature.args == tuple(signature) else None

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # numba watches only the function's own file, yet compiles in the kernels and constants of others.
        made_from = repr(sorted(_ingredients(self._py_func))).encode()
        return super()._index_key(signature, codegen), hashlib.sha256(made_from).hexdigest()


@cache
def _ingredients(function: Callable[..., Any]) -> frozenset[str]:
    names = function.__code__.co_names
    found = {str(os.path.getmtime(function.__code__.co_filename))}
    modules = [each for each in map(function.__globals__.get, names) if isinstance(each, ModuleType)]
    for scope in (function.__globals__, *(vars(each) for each in modules if each is not np)):
        for name in scope.keys() & names:
            if isinstance(value := scope[name], Dispatcher):
                found |= _ingredients(value.py_func)
            elif isinstance(value, int | float | tuple | np.generic):
                found.add(f"{name} {value!r}")
    return frozenset(found)


def _compile(function: Callable[..., Any], cache_type: type[FunctionCache], **options: Any) -> Any:
    options.update(nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    compiled: Any = numba.njit(function, **options)
    with suppress(RuntimeError):  # no folder can be written, so compile on each run
        compiled._cache = cache_type(function)
    return compiled


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a loop that makes no arrays, with exact floating-point order. It needs no reference counts."""
    return _compile(function, _QuickCache, _nrt=False)


def bare_kernel(function: Callable[..., Any]) -> Any:
    """As `kernel`, but inlined into its callers, and letting sums be reordered so that they use vector instructions."""
    return _compile(function, _QuickCache, _nrt=False, fastmath=_REORDER, forceinline=True)


def allocating_kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that makes arrays. The first that a process calls takes a quarter of a second to load."""
    return _compile(function, FunctionCache)
