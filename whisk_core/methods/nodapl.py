"""The NoDAPL report's pipeline: LDA topics of web pages, then sentences ranked by topic and by named entities."""

from collections.abc import Sequence

import numpy as np

from whisk_core.methods import Method, lda
from whisk_core.news.choosing import pivoted_qr
from whisk_core.news.ranking import Ranker
from whisk_core.news.sentences import sample_from, sample_of
from whisk_core.news.topics import find_topics
from whisk_schemas.inputs import Text
from whisk_schemas.settings import Settings
from whisk_schemas.stages import Candidates, Traversal

GENERATED_TEXTS = 10


def group(texts: Sequence[Text], settings: Settings) -> np.ndarray:
    return find_topics([text.text for text in texts], settings, web_pages=True).main_topics()


def extract(traversal: Traversal) -> Candidates:
    job = traversal.job
    sample = sample_of(job, web_pages=True)
    if job.settings.rank_options.generator:
        from whisk_core.news.generation import generated_candidates

        pooled = [*map(sample.candidate, range(len(sample.sentences))), *generated_candidates(sample, GENERATED_TEXTS)]
        sample = sample_from(job, pooled, np.ones(len(pooled)), sample.sentences.query)
    return Ranker(lda.score, pivoted_qr, entities=True).offer(sample)


METHOD = Method(extract=extract, select=lda.select, group=group)
