"""The default method: quotes that stand alone and cover the most of a theme's word graph in the fewest words."""

import numpy as np

from whisk_core.methods import Method
from whisk_core.quotes.candidates import find_candidates
from whisk_core.quotes.overall import select
from whisk_core.quotes.paths import best_paths
from whisk_core.quotes.question import matching_stems, query_words
from whisk_core.quotes.reading import Reading, read
from whisk_schemas.stages import Candidates, Job, Path, Traversal


def traverse(job: Job) -> list[Path]:
    reading = read(job)
    return best_paths(reading, _query_stems(reading))


def extract(traversal: Traversal) -> Candidates:
    reading = read(traversal.job)
    return find_candidates(reading, traversal.paths, _query_stems(reading))


def _query_stems(reading: Reading) -> np.ndarray | None:
    if reading.job.query is None:
        return None
    return np.flatnonzero(matching_stems(query_words(reading.job.query), reading.analysis) >= 0)


METHOD = Method(extract=extract, select=select, traverse=traverse)
