"""Opinosis (Ganesan, Zhai and Han, 2010): short new sentences, read off the paths that look like sentences."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from whisk_core.quotes.spans import quote_of, word_count, wording
from whisk_core.thesis.clauses import Clause, Clauses
from whisk_core.thesis.cluster_graph import ClusterGraph
from whisk_core.thesis.extraction import extract_sentences
from whisk_core.thesis.method import Steps, graph_method
from whisk_schemas.stages import Candidate, Path

MAX_PATHS_EXAMINED = 5000
CLAUSES_PER_SENTENCE = 10  # on offer, since stitching and duplicates use up many
MAX_SOURCES = 20


def find_paths(cluster: ClusterGraph) -> list[Path]:
    paths = cluster.search(np.ones(cluster.graph.size))
    rows = np.flatnonzero(paths.valid)
    clauses = Clauses(cluster)
    found: dict[tuple[int, ...], Path] = {}
    for row in rows[np.argsort(-paths.scores[rows], kind="stable")[:MAX_PATHS_EXAMINED]].tolist():
        nodes = clauses.trimmed(paths.nodes(row))
        if nodes in found or not clauses.well_formed(nodes):
            continue
        if (support := len(clauses.spans(nodes))) >= cluster.recipe.min_redundancy:
            words = [clauses.labels[node] for node in nodes]
            found[nodes] = Path(words, float(paths.scores[row]), support, cluster.recipe.graph)
            if len(found) == CLAUSES_PER_SENTENCE * cluster.recipe.top_paths:
                break
    return list(found.values())


def write_sentences(cluster: ClusterGraph, paths: Sequence[Path]) -> list[Candidate]:
    recipe, clauses = cluster.recipe, Clauses(cluster)
    found = [clauses.read(path) for path in paths]
    if recipe.stitch:
        found = clauses.stitched(found, recipe.max_quote_words or cluster.job.settings.words)
    rejected = {wording(quote.text) for quote in cluster.job.rejected}
    shortest = cluster.job.settings.graph_options.min_quote_words or 1
    kept: list[Clause] = []
    for clause in found:
        fits = shortest <= word_count(clause.text) <= (recipe.max_quote_words or np.inf)
        fresh = not any(_repeats(clause.terms, other.terms, recipe.max_path_similarity) for other in kept)
        if fits and fresh and wording(clause.text) not in rejected and len(kept) < recipe.top_paths:
            kept.append(clause)
    return [_candidate(cluster, clause) for clause in kept] + extract_sentences(cluster, [])


def _repeats(terms: frozenset[int], said: frozenset[int], max_jaccard: float) -> bool:
    return terms <= said or len(terms & said) / len(terms | said) > max_jaccard


def _candidate(cluster: ClusterGraph, clause: Clause) -> Candidate:
    """A generated sentence points at the passage nearest to it, and lists other texts that bear it out."""
    terms, excerpts = cluster.terms, cluster.job.excerpts
    first, last = clause.spans[0]
    excerpt = excerpts[terms.text[first]]
    source = quote_of(excerpt, terms.analysis.token_start[first], terms.analysis.token_end[last], cluster.job.theme)
    sources = dict.fromkeys(excerpts[text].source.id for text in terms.text[clause.spans[:MAX_SOURCES, 0]])
    notes = {"graph": cluster.recipe.graph, "redundancy": clause.redundancy, "sources": list(sources)}
    text = clause.text[0].upper() + clause.text[1:] + "."
    return Candidate(replace(source, text=text, verbatim=False, notes=notes), excerpt.seq, clause.score)


METHOD = graph_method(Steps(True, find_paths, write_sentences))
