"""What needs every kept text and not only the samples: breakdowns and answers to queries."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from whisk_core.cluster.clusterer import Clusterer
from whisk_core.engine import Engine
from whisk_schemas.inputs import Text
from whisk_schemas.stages import Assignments, Excerpt
from whisk_schemas.summary import Summary

# Texts as they arrived, with the seqs from their receipt. Those that the stream no longer keeps are passed over.
Batch = tuple[np.ndarray, list[Text]]


def kept_texts(clusterer: Clusterer, assigned: Assignments, batches: Iterable[Batch]) -> Iterator[tuple[Excerpt, int]]:
    """Each kept text with its final id, and its theme."""
    for seqs, texts in batches if len(assigned.seqs) else ():
        at = np.minimum(np.searchsorted(assigned.seqs, seqs), len(assigned.seqs) - 1)
        kept = np.flatnonzero(assigned.seqs[at] == seqs)
        columns = (
            kept.tolist(),
            seqs[kept].tolist(),
            clusterer.ids(assigned.stream, seqs[kept]),
            assigned.themes[at[kept]].tolist(),
        )
        for i, seq, text_id, theme in zip(*columns, strict=True):
            yield Excerpt(seq, texts[i] if texts[i].id == text_id else replace(texts[i], id=text_id)), theme


def full_summaries(
    engine: Engine, stream: str, batches: Callable[[], Iterable[Batch]], queries: Sequence[str] = ()
) -> list[Summary]:
    """The stream's summary with its breakdowns, or one such summary for each query."""

    def kept() -> Iterator[tuple[Excerpt, int]]:
        return kept_texts(engine.clusterer, engine.clusterer.assignments(stream), batches())

    summary = engine.summary(stream)
    if fields := engine.settings.quote_options.by:
        from whisk_core.breakdown import with_breakdowns

        texts = ((excerpt.source, theme) for excerpt, theme in kept())
        summary = with_breakdowns(summary, texts, fields)
    if not queries:
        return [summary]
    from whisk_core.query import answer

    unthemed = engine.clusterer.themes(stream).unthemed
    rejected = unthemed.rejected if unthemed else []
    return [answer(summary, query, kept(), engine.settings, rejected) for query in queries]
