"""Live themes with exact counts and verbatim quotes: `summarize(texts)`, or `Whisk()` for a stream."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from whisk_core.api import Whisk, summarize

__all__ = ["Whisk", "summarize"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that importing one stage does not import them all.
    if name in __all__:
        return getattr(import_module("whisk_core.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
