"""What the three graph methods share: everything but how they find paths and turn them into quotes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from whisk_core.methods import Method
from whisk_core.tagging import require
from whisk_core.thesis.cluster_graph import ClusterGraph
from whisk_core.thesis.grouping import group
from whisk_core.thesis.recipes import recipe_for
from whisk_core.thesis.selection import select
from whisk_schemas.settings import Settings
from whisk_schemas.stages import Candidate, Candidates, Path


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
        traverse=lambda job: steps.find_paths(ClusterGraph(job, steps.clauses)),
        extract=lambda traversal: steps.candidates(ClusterGraph(traversal.job, steps.clauses), traversal.paths),
        select=select,
        group=group,
        configure=configure,
        steps=steps,
    )
    return method
