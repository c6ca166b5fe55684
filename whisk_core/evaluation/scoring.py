"""One method's scores over many references."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from whisk_core.evaluation import Reference
from whisk_core.evaluation.rouge import MEASURES, Score, mean_score, rouge, tokens
from whisk_core.news.entities import find_entities


class Scores(NamedTuple):
    rouge: dict[str, Score]
    entity_coverage: float | None  # None where no reference names an entity


def score_summaries(summaries: Sequence[str], references: Sequence[Reference]) -> Scores:
    """Means over the references, each of which has the summary at the same index."""
    pairs = list(zip(summaries, references, strict=True))
    each = [rouge(summary, reference.summaries) for summary, reference in pairs]
    coverages = [entity_coverage(summary, reference.summaries) for summary, reference in pairs]
    known = [coverage for coverage in coverages if coverage is not None]
    means = {measure: mean_score(scores[measure] for scores in each) for measure in MEASURES}
    return Scores(means, fmean(known) if known else None)


def entity_coverage(summary: str, references: Sequence[str]) -> float | None:
    """The share of the references' entities that the summary names, in any case."""
    names = {_spaced(entity.name) for found in find_entities(references) for entity in found}
    words = _spaced(summary)
    return fmean(name in words for name in names) if names else None


def _spaced(text: str) -> str:
    return f" {' '.join(tokens(text, stem=False))} "
