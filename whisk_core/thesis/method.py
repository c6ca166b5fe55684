"""What the three graph methods share: everything but how they find paths and turn them into quotes."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import ceil

import msgspec

from whisk_core.methods import Method
from whisk_core.quotes.labels import label
from whisk_core.quotes.reading import read
from whisk_core.tagging import require
from whisk_core.thesis.cluster_graph import ClusterGraph
from whisk_core.thesis.grouping import group
from whisk_core.thesis.recipes import recipe_for
from whisk_core.thesis.selection import select
from whisk_schemas.settings import Settings
from whisk_schemas.stages import UNTHEMED, Candidate, Candidates, Job, Path, Traversal

_LABEL_CHARACTERS = 500_000
_traversed = threading.local()


@dataclass(frozen=True)
class Steps:
    clauses: bool  # whether the graph holds stop words and pauses too
    find_paths: Callable[[ClusterGraph], list[Path]]
    find_quotes: Callable[[ClusterGraph, Sequence[Path]], list[Candidate]]

    def candidates(self, cluster: ClusterGraph, paths: Sequence[Path]) -> Candidates:
        job = cluster.job
        keywords = [cluster.terms.spelling(term) for term in cluster.queries or []]
        words = {"words": len(cluster.terms.term)}
        return Candidates(job.stream, job.theme, job.version, [], self.find_quotes(cluster, paths), keywords, words)

    def traverse(self, job: Job) -> list[Path]:
        _traversed.cluster = ClusterGraph(job, self.clauses)
        return self.find_paths(_traversed.cluster)

    def extract(self, traversal: Traversal) -> Candidates:
        """Where one thread runs both stages of a job, the graph is already built."""
        job, cluster = traversal.job, vars(_traversed).pop("cluster", None)
        if cluster is None or cluster.job is not job:
            cluster = ClusterGraph(job, self.clauses)
        found = self.candidates(cluster, traversal.paths)
        if job.theme != UNTHEMED:
            found.labels, keywords = label(read(_thinned(job)))
            found.keywords = found.keywords or keywords
        return found


def _thinned(job: Job) -> Job:
    """A cluster can be most of a stream, and every n-th text of it is enough to name it."""
    step = ceil(sum(len(excerpt.source.text) for excerpt in job.excerpts) / _LABEL_CHARACTERS) or 1
    excerpts = [msgspec.structs.replace(each, weight=each.weight * step) for each in job.excerpts[::step]]
    return msgspec.structs.replace(job, excerpts=excerpts)


@dataclass(frozen=True, kw_only=True)
class GraphMethod(Method):
    steps: Steps  # for a Corpus, which builds the graphs itself


def graph_method(steps: Steps) -> GraphMethod:
    def configure(settings: Settings) -> Method:
        """Refuse bad options and missing models before any text is taken in."""
        recipe = recipe_for(settings)
        if recipe.tokenizer == "nltk":
            require("tokenizer")
        if recipe.tag_pos and recipe.tagger == "nltk":
            require("tagger")
        return replace(method, group=None) if recipe.grouping == "themes" else method

    method = GraphMethod(
        traverse=steps.traverse,
        extract=steps.extract,
        select=select,
        group=group,
        configure=configure,
        steps=steps,
    )
    return method
