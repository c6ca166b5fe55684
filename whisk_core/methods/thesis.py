"""The WHISK thesis (Wu, 2016): the sentences that align best with a cluster's most redundant runs of words."""

from whisk_core.thesis.cluster_graph import ClusterGraph
from whisk_core.thesis.extraction import extract_sentences
from whisk_core.thesis.method import Steps, graph_method
from whisk_schemas.stages import Path


def find_paths(cluster: ClusterGraph) -> list[Path]:
    paths = cluster.search(cluster.by_node(cluster.tfidf))
    return [
        cluster.path(paths, row) for row in paths.best(cluster.recipe.top_paths, cluster.recipe.max_path_similarity)
    ]


METHOD = graph_method(Steps(False, find_paths, extract_sentences))
