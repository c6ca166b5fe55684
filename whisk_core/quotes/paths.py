"""The default method's use of the word graph: its best paths, and the sentences that hold them."""

from itertools import repeat

import numpy as np

from whisk_core.graph import build_graph, find_paths
from whisk_core.quotes.reading import Reading
from whisk_schemas.stages import Path

MAX_PATHS = 10
_MAX_NODES = 6  # so that every node of every path has a bit in one 64-bit mask
_EFFORT = 40
_FEWEST_SENTENCES = 10  # fewer seldom share a path
_SENTENCES_PER_REDUNDANCY = 60


def best_paths(reading: Reading, query_stems: np.ndarray | None) -> list[Path]:
    """Runs of content words that many sentences share; for a query, those that pass through its words."""
    analysis = reading.analysis
    if len(reading.originals) < _FEWEST_SENTENCES:
        return []
    # A sentence that form letters repeat is read once.
    counted = np.zeros(len(reading.lengths), np.bool_)
    counted[reading.originals] = reading.weights[reading.originals] > 0
    graph = build_graph(
        analysis.stem, analysis.token_ends, len(analysis.stems), reading.content & counted[reading.sentence]
    )
    paths = find_paths(
        graph,
        reading.stems.rarity,
        min_redundancy=2 + len(reading.originals) // _SENTENCES_PER_REDUNDANCY,
        max_length=_MAX_NODES,
        query=query_stems,
        effort=_EFFORT,
        threads=1,
    )
    return [
        Path([analysis.stems[node] for node in paths.nodes(row)], paths.scores.item(row), int(paths.redundancies[row]))
        for row in paths.best(MAX_PATHS, max_similarity=0.6)
    ]


def alignments(reading: Reading, paths: list[Path]) -> np.ndarray:
    """For each sentence, the score of the best path whose words it holds, as a share of the best path's."""
    aligned = np.zeros(len(reading.lengths))
    if not paths:
        return aligned
    stems = reading.analysis.stems
    bit_of = {stem: 1 << bit for bit, stem in enumerate(dict.fromkeys(stem for path in paths for stem in path.words))}
    bits = np.fromiter(map(bit_of.get, stems, repeat(0)), np.uint64, len(stems))
    held = np.bitwise_or.reduceat(
        np.append(bits[reading.analysis.stem], np.uint64(0)), reading.analysis.token_ends[:-1]
    )
    wanted = np.array([sum(bit_of[stem] for stem in set(path.words)) for path in paths], np.uint64)[:, None]
    scores = np.array([path.score for path in paths])[:, None]
    return ((held & wanted == wanted) * scores).max(axis=0) / max(scores.max(), 1e-9)
