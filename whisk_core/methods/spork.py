"""SPORK (Lyngbaek, 2013): for each keyword of a cluster of comment threads, its best paths by votes and TF-IDF."""

import numpy as np

from whisk_core.thesis.cluster_graph import ClusterGraph
from whisk_core.thesis.extraction import extract_sentences
from whisk_core.thesis.method import Steps, graph_method
from whisk_schemas.stages import Path

MIN_PATH_NODES = 3
MAX_VOTES = 1e9


def find_paths(cluster: ClusterGraph) -> list[Path]:
    recipe = cluster.recipe
    paths = cluster.search(cluster.by_node(cluster.tfidf * _votes(cluster)))
    paths = paths.where(paths.lengths >= MIN_PATH_NODES)
    if recipe.tag_pos:
        paths = paths.where(paths.holding(cluster.tagged("VB")))
    if cluster.queries is None:
        return [cluster.path(paths, row) for row in paths.best(recipe.top_paths, recipe.max_path_similarity)]
    rows: dict[int, None] = {}
    for term in cluster.queries:
        own = paths.where(paths.holding(cluster.node_terms == term))
        rows |= dict.fromkeys(own.best(recipe.paths_per_query, recipe.max_path_similarity))
    return [cluster.path(paths, row) for row in sorted(rows, key=lambda row: -paths.scores[row])[: recipe.top_paths]]


def _votes(cluster: ClusterGraph) -> np.ndarray:
    """Per term: the summed scores of the comments that hold it, each counting 1 at least."""
    scores = np.array([excerpt.source.score or 1 for excerpt in cluster.job.excerpts], np.float64)
    text, term, _ = cluster.terms.pairs(cluster.terms.text)
    return np.bincount(term, np.fmin(np.fmax(scores, 1), MAX_VOTES)[text], len(cluster.terms.names))


METHOD = graph_method(Steps(True, find_paths, extract_sentences))
