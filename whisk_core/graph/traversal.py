"""Find every path with enough redundancy, from all nodes or outwards from a query's, on all cores."""

from collections.abc import Sequence

import numpy as np

from whisk_core.graph.paths import COLUMNS, PathSet
from whisk_core.graph.search import NUMERIC, PRI, SENTENCE, STEP_COLUMNS, TALLY_COLUMNS, Rules, search
from whisk_core.graph.word_graph import WordGraph
from whisk_core.threads import in_threads, thread_count

KINDS = {"pri": PRI, "sentence": SENTENCE, "numeric": NUMERIC}
DEFAULT_EFFORT = 2000
_SPARE_OCCURRENCES = 50  # so that a rare word's search is not cut short
_PATHS_PER_EFFORT = 25
_PARALLEL_TOKENS = 20_000  # below this, handing work to threads costs more than it saves
_SHARE_TOKENS, _MOST_SHARES_PER_THREAD = 5000, 32  # small shares keep all threads busy to the end


def find_paths(
    graph: WordGraph,
    weights: np.ndarray,
    *,
    kind: str = "pri",
    min_redundancy: float = 3,
    max_gap: int = 3,
    max_length: int = 20,
    distinct: bool = True,
    weigh_first_pair: bool = True,
    starts: np.ndarray | None = None,
    ends: np.ndarray | None = None,
    query: Sequence[int] | np.ndarray | None = None,
    effort: int = DEFAULT_EFFORT,
    threads: int | None = None,
) -> PathSet:
    """The paths of two nodes or more, scored by the thesis's equations 3.1 to 3.3 with a weight for each node.

    A path's redundancy is, for `pri`, the sentences that hold its nodes in order, each within `max_gap` of the one
    before; for `sentence`, the sentences that hold them at all; and for `numeric`, the weight of its last edge.
    Without `weigh_first_pair` the score is that of equations 2.2 and 2.3.

    `starts` and `ends` mark the nodes where a path may begin and end. With `query`, a list of nodes, a path must hold
    one of them. The search reads at most about `effort` tokens for each token of the graph, however repetitive it is.
    """
    rules = Rules(
        KINDS[kind],
        max(1, int(np.ceil(min_redundancy))),
        int(max_gap),
        int(max_length),
        bool(distinct),
        bool(weigh_first_pair),
        int(effort),
        int(effort) * _SPARE_OCCURRENCES,
        int(effort) * _PATHS_PER_EFFORT,
    )
    weights = np.ascontiguousarray(weights, np.float64)
    asked = leads = everywhere = np.ones(graph.size, np.bool_)
    complete = True
    if query is not None:
        # Going backwards from the query's nodes shows where a path to them can begin, and what it can cross.
        asked = graph.mask(np.asarray(query, np.int64))
        backwards = _search_from(asked, graph.reversed(), rules, weights, everywhere, everywhere, threads)
        leads, complete = asked | graph.mask(backwards.last_nodes), backwards.complete
    paths = _search_from(leads if starts is None else leads & starts, graph, rules, weights, asked, leads, threads)
    valid = paths.valid if ends is None else paths.valid & ends[paths.last_nodes]
    return PathSet(paths.rows, paths.scores, valid, complete and paths.complete)


def _search_from(
    starts: np.ndarray,
    graph: WordGraph,
    rules: Rules,
    weights: np.ndarray,
    asked: np.ndarray,
    leads: np.ndarray,
    threads: int | None,
) -> PathSet:
    """Roots are searched independently and joined in order, so the number of threads cannot change the result."""
    counts = graph.counts
    roots = np.flatnonzero(starts & (counts >= rules.min_redundancy))
    threads = threads or (thread_count() if len(graph.nodes) >= _PARALLEL_TOKENS else 1)
    shares = [roots]
    if threads > 1 and len(roots):
        load = np.cumsum(counts[roots])
        count = np.clip(load[-1] // _SHARE_TOKENS, threads, threads * _MOST_SHARES_PER_THREAD)
        shares = np.split(roots, np.searchsorted(load, np.linspace(0, load[-1], count + 1)[1:-1]))
    done = in_threads(lambda share: _search_share(share, graph, rules, weights, asked, leads), shares, threads)
    rows, scores, valid, complete = zip(*(part for parts in done for part in parts), strict=True)
    return PathSet(np.concatenate(rows), np.concatenate(scores), np.concatenate(valid), all(complete))


def _search_share(
    roots: np.ndarray, graph: WordGraph, rules: Rules, weights: np.ndarray, asked: np.ndarray, leads: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray, np.ndarray, bool]]:
    arrays = (
        *(graph.nodes, graph.sentence, graph.sentence_ends, graph.occurrence_ends, graph.occurrences),
        *(graph.edge_ends, graph.targets, graph.edge_weights),
    )
    # Sized for the worst case. Pages that are never touched cost nothing.
    followers = int(np.diff(graph.edge_ends).max(initial=0))
    scratch = (
        np.empty((rules.max_length * followers + 1, STEP_COLUMNS), np.int32),
        np.zeros((graph.size, TALLY_COLUMNS), np.int32),
        np.empty(rules.max_length * len(graph.nodes), np.int32),
        np.empty(rules.max_length, np.int32),
        np.empty(graph.size + 1, np.int32),
    )
    sums = np.zeros(rules.max_length + 1)
    room = 2 * rules.max_paths
    parts = []
    while True:
        rows, scores, valid = np.empty((room, COLUMNS), np.int32), np.empty(room), np.empty(room, np.bool_)
        done, written, complete = search(
            roots, arrays, rules, weights, asked, leads, scratch, sums, rows, scores, valid
        )
        parts.append((rows[:written], scores[:written], valid[:written], complete))
        roots = roots[done:]
        if not len(roots):
            return parts
