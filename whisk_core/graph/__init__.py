"""Word graphs over plain integer arrays, and the runs of words that many of their sentences share."""

from whisk_core.graph.paths import PathSet
from whisk_core.graph.traversal import find_paths
from whisk_core.graph.word_graph import WordGraph, build_graph

__all__ = ["PathSet", "WordGraph", "build_graph", "find_paths"]
