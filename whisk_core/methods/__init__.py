"""Summarizing methods. Each is three replaceable steps: group, find candidates, select."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module

import numpy as np

from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Text
from whisk_schemas.settings import Settings
from whisk_schemas.stages import Candidate, Candidates, Job, Path, ThemeCounts, Traversal
from whisk_schemas.summary import Quote

NOISE = -2

Offers = Sequence[tuple[ThemeCounts, Candidates]]


@dataclass(frozen=True)
class Method:
    extract: Callable[[Traversal], list[Candidate] | Candidates]
    """A theme's possible quotes, best first. Given a plain list, the extract stage adds the label."""

    select: Callable[[Offers, Settings], list[Quote]]
    """The overall summary, from the offers of all themes, ranked, within `settings.words`."""

    traverse: Callable[[Job], list[Path]] | None = None
    """The best paths of a theme's word graph, for methods that have one."""

    group: Callable[[Sequence[Text], Settings], np.ndarray] | None = None
    """A group number for each text, UNTHEMED, or NOISE for leftovers that are summarized all the same.

    Such a method keeps every text of the window, and its jobs hold whole groups. None uses the streaming themes.
    """

    configure: Callable[[Settings], "Method"] | None = None
    """For a method whose grouping depends on the settings, or that must check them before a stream starts."""


# Each module has a `METHOD`, and is imported when first used.
METHODS = {
    name: f"whisk_core.methods.{name}"
    for name in (
        *("whisk", "thesis", "opinosis", "spork"),
        *("lead", "lexrank", "centroid", "classy", "hmm", "tfidf", "lda", "abstractive", "nodapl"),
    )
}


def grouping_of(settings: Settings) -> Callable[[Sequence[Text], Settings], np.ndarray] | None:
    method = get_method(settings.method)
    return (method.configure(settings) if method.configure else method).group


def get_method(name: str) -> Method:
    if name not in METHODS:
        raise WhiskError(f"there is no method {name!r}; choose from {', '.join(METHODS)}")
    return import_module(METHODS[name]).METHOD
