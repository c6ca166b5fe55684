"""One structure for the thesis's three graphs, which differ only in how they count a path's redundancy."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class WordGraph:
    """A node for each distinct word, and an edge wherever one word directly follows another.

    Arrays are int32, and each `*_ends` holds offsets from 0.
    """

    nodes: np.ndarray  # per token
    sentence: np.ndarray  # per token
    sentence_ends: np.ndarray  # from sentences into tokens
    occurrence_ends: np.ndarray  # from nodes into `occurrences`
    occurrences: np.ndarray  # each node's tokens, ascending
    edge_ends: np.ndarray  # from nodes into `targets` and `edge_weights`
    targets: np.ndarray  # each node's followers, ascending
    edge_weights: np.ndarray  # how often each follows

    @property
    def size(self) -> int:
        return len(self.occurrence_ends) - 1

    @property
    def counts(self) -> np.ndarray:
        """Per node: how often it occurs."""
        return np.diff(self.occurrence_ends)

    @property
    def sources(self) -> np.ndarray:
        """Per edge: the node that it leaves."""
        return np.repeat(np.arange(self.size, dtype=np.int32), np.diff(self.edge_ends))

    @property
    def positions(self) -> np.ndarray:
        """Per token: its place in its sentence, from 0."""
        return np.arange(len(self.nodes), dtype=np.int32) - self.sentence_ends[self.sentence]

    def start_nodes(self) -> np.ndarray:
        """Per node: whether some sentence begins with it."""
        return self.mask(self.nodes[self.positions == 0])

    def end_nodes(self) -> np.ndarray:
        """Per node: whether some sentence ends with it."""
        return self.mask(self.nodes[self.sentence_ends[1:][np.diff(self.sentence_ends) > 0] - 1])

    def mask(self, nodes: np.ndarray) -> np.ndarray:
        marked = np.zeros(self.size, np.bool_)
        marked[nodes] = True
        return marked

    def reversed(self) -> "WordGraph":
        """The graph of the same sentences read backwards."""
        return build_graph(self.nodes[::-1], len(self.nodes) - self.sentence_ends[::-1], self.size)


def build_graph(nodes: np.ndarray, sentence_ends: np.ndarray, size: int, keep: np.ndarray | None = None) -> WordGraph:
    """The graph of sentences whose tokens are `nodes`, each below `size`.

    Tokens where `keep` is false are left out, and their neighbours close up. Sentences keep their numbers.
    """
    if keep is not None:
        sentence_ends = _offsets(keep)[sentence_ends]
        nodes = nodes[keep]
    nodes = np.ascontiguousarray(nodes, np.int32)
    sentence_ends = np.ascontiguousarray(sentence_ends, np.int32)
    sentence = np.repeat(np.arange(len(sentence_ends) - 1, dtype=np.int32), np.diff(sentence_ends))
    # Sorting pairs packed into one integer is several times faster than a stable argsort.
    packed = nodes.astype(np.int64) << 32
    occurrences = np.sort(packed | np.arange(len(nodes))).astype(np.int32)
    edges, edge_weights = np.unique((packed[:-1] | nodes[1:])[sentence[:-1] == sentence[1:]], return_counts=True)
    return WordGraph(
        nodes=nodes,
        sentence=sentence,
        sentence_ends=sentence_ends,
        occurrence_ends=_offsets(np.bincount(nodes, minlength=size)),
        occurrences=occurrences,
        edge_ends=_offsets(np.bincount(edges >> 32, minlength=size)),
        targets=edges.astype(np.int32),
        edge_weights=edge_weights.astype(np.int32),
    )


def _offsets(lengths: np.ndarray) -> np.ndarray:
    offsets = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, out=offsets[1:])
    return offsets
