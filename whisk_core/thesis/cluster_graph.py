"""One cluster's word graph, with what its nodes stand for and weigh."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import log

import numpy as np

from whisk_core.graph import PathSet, WordGraph, build_graph, find_paths
from whisk_core.thesis.keywords import FINDERS
from whisk_core.thesis.recipes import recipe_for
from whisk_core.thesis.terms import NO_PAUSE, PAUSES, Terms, inverse_frequencies
from whisk_core.thesis.units import Lookup
from whisk_schemas.stages import Job, Path

# A forum's own stop words are those in this share of its comments, once it has enough comments to tell.
FORUM_SHARE, FORUM_SIZE = 0.15, 1000
LARGE_GRAPH = 100_000  # words


class ClusterGraph:
    """The thesis's graph holds content words. With `clauses`, as in Opinosis and SPORK, it holds all words and pauses.

    A `Corpus` knows more than a job does, and gives its exact `idf` by term and an `emphasis` for each token.
    """

    def __init__(
        self, job: Job, clauses: bool, idf: Mapping[str, float] | None = None, emphasis: np.ndarray | None = None
    ) -> None:
        self.job, self.clauses = job, clauses
        self.lookup: Lookup | None = None  # for the parts of a speaker's turn that lie outside the cluster
        self.recipe = recipe = recipe_for(job.settings)
        self.terms = terms = Terms([excerpt.source.text for excerpt in job.excerpts], recipe)
        self.idf = self._stream_idf() if idf is None else np.array([idf.get(name, 1.0) for name in terms.names])
        self.emphasis = np.ones(len(terms.term)) if emphasis is None else emphasis
        terms.content &= self.emphasis > 0
        if recipe.stop_list == "forum" and job.stream_size >= FORUM_SIZE:
            terms.content &= self.idf[terms.term] > 1 - log(FORUM_SHARE)
        self.counts = np.bincount(terms.term[terms.content], minlength=len(terms.names))
        self.tfidf = self.idf * np.bincount(terms.term, self.emphasis * terms.content, len(terms.names))
        self.names = [*terms.names, *PAUSES]
        self.tokens, self.node_terms, self.node_tags, self.graph = self._build()

    def _stream_idf(self) -> np.ndarray:
        """A job has the stream's frequencies by word. A stem's is taken as the sum of its words'."""
        terms = self.terms
        term_of = np.zeros(len(terms.analysis.words), np.int64)
        term_of[terms.analysis.word] = terms.term
        frequencies = np.bincount(term_of, terms.analysis.word_frequencies(self.job), len(terms.names))
        size = max(self.job.stream_size, len(self.job.excerpts))
        return inverse_frequencies(np.clip(frequencies, terms.text_frequencies(), size), size)

    def _build(self) -> tuple[np.ndarray, np.ndarray, list[str], WordGraph]:
        """The analysis's token behind each of the graph's, each node's term and tag, and the graph."""
        terms, analysis = self.terms, self.terms.analysis
        keep = (self.emphasis > 0) & ~analysis.sentence_signature[terms.sentence] if self.clauses else terms.content
        tokens = np.flatnonzero(keep)
        term = terms.term[tokens].astype(np.int64)
        tags, tag = np.unique(terms.tags[tokens], return_inverse=True) if self.recipe.tag_pos else ([""], 0)
        labels = term * (len(tags) + 1) + tag
        if self.clauses:
            paused = np.flatnonzero(terms.pauses[tokens] != NO_PAUSE)
            pauses = len(terms.names) + terms.pauses[tokens[paused]]
            labels = np.insert(labels, paused + 1, pauses * (len(tags) + 1) + len(tags))
            tokens = np.insert(tokens, paused + 1, tokens[paused])
        labels, nodes = np.unique(labels, return_inverse=True)
        node_terms, node_tags = np.divmod(labels, len(tags) + 1)
        graph = build_graph(nodes, np.searchsorted(tokens, analysis.token_ends), len(labels))
        return tokens, node_terms, np.append(tags, "")[node_tags].tolist(), graph

    @property
    def is_pause(self) -> np.ndarray:
        """Per node."""
        return self.node_terms >= len(self.terms.names)

    def by_node(self, values: np.ndarray) -> np.ndarray:
        """Values of terms as values of nodes. Pauses get zero."""
        return np.append(values, np.zeros(len(PAUSES), values.dtype))[self.node_terms]

    def tagged(self, *prefixes: str) -> np.ndarray:
        """Per node: whether its part of speech begins with one of `prefixes`."""
        return np.array([tag.startswith(prefixes) for tag in self.node_tags], np.bool_)

    def nodes_of(self, terms: Sequence[int]) -> np.ndarray:
        return np.flatnonzero(np.isin(self.node_terms, terms))

    @cached_property
    def min_redundancy(self) -> float:
        """Equation 5.1 for the numeric graph, whose paths can cross sentences.

        Any very large graph also gets a higher bar: its rare paths would fill memory and never be among the best.
        """
        if not self.recipe.dynamic_redundancy:
            return self.recipe.min_redundancy
        crossing = min(3, log(len(self.job.excerpts) or 1) - 5) if self.recipe.graph == "numeric" else 1
        return max(1, crossing, len(self.graph.nodes) / LARGE_GRAPH) * self.recipe.min_redundancy

    @cached_property
    def queries(self) -> list[int] | None:
        """The terms of which a path must hold one: those of the job's query, or else the cluster's keywords."""
        if self.job.query is not None:
            asked = Terms([self.job.query], self.recipe)
            names = {asked.names[term] for term in asked.term[asked.content if asked.content.any() else slice(None)]}
            return [term for term, name in enumerate(self.terms.names) if name in names]
        if self.recipe.query_words == "none":
            return None
        scores = FINDERS[self.recipe.query_words](self.terms)
        usable = np.flatnonzero((self.counts >= self.min_redundancy) & (scores > -np.inf))
        return usable[np.lexsort((-self.counts[usable], -scores[usable]))][: self.recipe.query_count].tolist()

    def search(self, weights: np.ndarray) -> PathSet:
        """The paths that the recipe allows, given a weight for each node."""
        recipe, graph = self.recipe, self.graph
        starts = ends = None
        if self.clauses:
            joints = self.is_pause | self.tagged("CC")
            starts = ~joints
            if recipe.start_end_restrict:
                early = (
                    np.bincount(graph.nodes, graph.positions, graph.size) <= recipe.max_start_position * graph.counts
                )
                starts, ends = starts & early, joints
        elif recipe.start_end_restrict:
            starts, ends = graph.start_nodes(), graph.end_nodes()
        return find_paths(
            graph,
            weights,
            kind=recipe.graph,
            min_redundancy=self.min_redundancy,
            max_gap=recipe.max_gap,
            max_length=recipe.max_path_length,
            distinct=recipe.distinct_nodes,
            weigh_first_pair=not self.clauses,
            starts=starts,
            ends=ends,
            query=None if self.queries is None else self.nodes_of(self.queries),
            effort=recipe.search_effort,
        )

    def path(self, paths: PathSet, row: int) -> Path:
        """A path for the extract stage, without its pauses."""
        words = [self.names[term] for term in self.node_terms[paths.nodes(row)] if term < len(self.terms.names)]
        return Path(words, float(paths.scores[row]), int(paths.redundancies[row]), self.recipe.graph)
