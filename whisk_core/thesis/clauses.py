"""Opinosis's grammar: which paths read as clauses, which sentences bear them out, and how clauses are stitched."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from whisk_core.quotes.spans import word_count
from whisk_core.thesis.cluster_graph import ClusterGraph
from whisk_schemas.stages import Path

# A clause has one of these runs of tags, with anything between them. In the last, an article would leave a mere name
# ("the new homes") where an opinion is wanted ("great food").
_WELL_FORMED = re.compile("NN.*VB.*JJ|JJ.*TO.*VB|RB.*IN.*NN|VB.*JJ.*NN|^(?!.*DT).*JJ.*NN")
_NO_SUBJECT = ("VBZ", "VBP", "VBD", "MD", "IN", "TO", "RB VB")
_NEAR_NEGATIONS = ("barely", "hardly", "rarely", "scarcely", "seldom")
MAX_STITCHED = 3


@dataclass(frozen=True)
class Clause:
    nodes: tuple[int, ...]
    text: str
    terms: frozenset[int]  # less stop words
    score: float
    redundancy: int
    spans: np.ndarray  # [sentence, 2]: the first and last token of each passage that says it, tightest first


class Clauses:
    def __init__(self, cluster: ClusterGraph) -> None:
        self._cluster = cluster
        graph, terms = cluster.graph, cluster.terms
        self.labels = [
            f"{cluster.names[term]}/{tag}" for term, tag in zip(cluster.node_terms, cluster.node_tags, strict=True)
        ]
        self._nodes = {label: node for node, label in enumerate(self.labels)}
        self._pause = cluster.is_pause
        self._joint = self._pause | cluster.tagged("CC")
        self._content = cluster.by_node(cluster.counts) > 0
        negative = terms.analysis.negation | np.isin(np.array(terms.analysis.words, object), _NEAR_NEGATIONS)
        negated = negative[terms.analysis.word[cluster.tokens]] & ~self._pause[graph.nodes]
        self._negative = graph.mask(graph.nodes[negated])
        # Stepping over a negation reverses the meaning, and stepping over a noun or verb can change the subject.
        self._barrier = negated | cluster.tagged("NN", "VB")[graph.nodes]
        places = np.arange(len(negated))
        last_negation = np.maximum.accumulate(np.where(negated, places, -1))
        last_pause = np.maximum.accumulate(np.where(self._pause[graph.nodes], places, -1))
        self._denied = ~negated & (last_negation > last_pause)  # no path may start after a negation in its clause

    def trimmed(self, nodes: list[int]) -> tuple[int, ...]:
        """A path less the pauses and conjunctions that end it."""
        while self._joint[nodes[-1]]:
            nodes.pop()
        return tuple(nodes)

    def well_formed(self, nodes: Sequence[int]) -> bool:
        if len(nodes) < 2 or not self._content[nodes[-1]] or self._negative[nodes[-1]]:
            return False
        tags = " ".join(self._cluster.node_tags[node] for node in nodes)
        return not self._cluster.recipe.tag_pos or bool(_WELL_FORMED.search(tags) and not tags.startswith(_NO_SUBJECT))

    def spans(self, nodes: Sequence[int]) -> np.ndarray:
        """[sentence, 2]: where sentences say these nodes, leaving out nothing that would change their sense."""
        graph = self._cluster.graph
        first = graph.occurrences[graph.occurrence_ends[nodes[0]] : graph.occurrence_ends[nodes[0] + 1]]
        first = last = first[~self._denied[first]]
        for node in nodes[1:]:
            reached = []
            for _ in range(self._cluster.recipe.max_gap):
                inside = last + 1 < graph.sentence_ends[graph.sentence[last] + 1]
                first, last = first[inside], last[inside] + 1
                here = graph.nodes[last] == node
                reached.append((first[here], last[here]))
                onward = ~(here | self._barrier[last])
                first, last = first[onward], last[onward]
                if not len(last):
                    break
            first, last = (np.concatenate(each) for each in zip(*reached, strict=True))
        tightest = np.lexsort((first, last - first))
        each_once = np.sort(np.unique(graph.sentence[first[tightest]], return_index=True)[1])
        return np.stack([first, last], axis=1)[tightest[each_once]]

    def read(self, path: Path) -> Clause:
        nodes = tuple(self._nodes[label] for label in path.words)
        spans = self.spans(nodes)
        terms = frozenset(int(self._cluster.node_terms[node]) for node in nodes if self._content[node])
        return Clause(nodes, self._text(nodes), terms, path.score, path.redundancy, self._cluster.tokens[spans])

    def _text(self, nodes: Sequence[int]) -> str:
        return re.sub(r" (?=,|n['’]t\b|['’])", "", " ".join(map(self._spelling, nodes)))

    def _spelling(self, node: int) -> str:
        """The node as it is most often written, going by its first occurrences that do not open a sentence."""
        cluster, graph = self._cluster, self._cluster.graph
        if self._pause[node]:
            return cluster.names[cluster.node_terms[node]]
        tokens = graph.occurrences[graph.occurrence_ends[node] : graph.occurrence_ends[node + 1]][:20]
        inside = tokens[tokens != graph.sentence_ends[graph.sentence[tokens]]]
        written = [cluster.terms.written(token) for token in cluster.tokens[inside if len(inside) else tokens]]
        return max(written, key=written.count)

    def stitched(self, clauses: Sequence[Clause], max_words: int) -> list[Clause]:
        """The clauses, best first, with those that share an anchor joined: "the room was clean and quiet"."""
        verbs = self._cluster.tagged("VB")
        endings: dict[tuple[int, ...], list[tuple[Clause, tuple[int, ...]]]] = {}
        for clause in clauses:
            nodes = clause.nodes
            cut = next((place + 1 for place in range(1, len(nodes) - 1) if verbs[nodes[place]]), 0)
            anchor, ending = nodes[:cut], nodes[cut:]
            # A negation or conjunction would reach into the other endings.
            if not cut or self._negative[list(nodes)].any() or self._joint[list(ending)].any():
                continue
            taken = endings.setdefault(anchor, [])
            said = {node for _, other in taken for node in other if self._content[node]}
            if len(taken) < MAX_STITCHED and said.isdisjoint(ending):
                taken.append((clause, ending))
        joined = {clause.nodes: clause for clause in clauses}
        for anchor, taken in endings.items():
            if len(taken) > 1 and word_count((whole := self._join(anchor, taken)).text) <= max_words:
                joined[taken[0][0].nodes] = whole  # in its best part's place; the other parts are now repeats
        return list(joined.values())

    def _join(self, anchor: tuple[int, ...], taken: Sequence[tuple[Clause, tuple[int, ...]]]) -> Clause:
        clauses, endings = zip(*taken, strict=True)
        listed = ", ".join(map(self._text, endings[:-1]))
        spans = zip_longest(*(clause.spans for clause in clauses))
        return Clause(
            nodes=sum(endings, anchor),
            text=f"{self._text(anchor)} {listed} {self._conjunction(endings[-1][0])} {self._text(endings[-1])}",
            terms=frozenset().union(*(clause.terms for clause in clauses)),
            score=clauses[0].score,
            redundancy=min(clause.redundancy for clause in clauses),
            spans=np.array([span for each in spans for span in each if span is not None]),
        )

    def _conjunction(self, node: int) -> str:
        """Whichever of "and" and "but" the texts put before the node more often."""
        graph = self._cluster.graph
        into = graph.targets == node
        before = dict(zip(graph.sources[into].tolist(), graph.edge_weights[into].tolist(), strict=True))
        return max(("and", "but"), key=lambda word: before.get(self._nodes.get(f"{word}/CC"), 0))
