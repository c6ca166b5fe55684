"""The NoDAPL report's pipeline: LDA topics of web pages, then sentences ranked by topic and by named entities."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from whisk_core.methods import Method, lda
from whisk_core.news.choosing import pivoted_qr
from whisk_core.news.generation import generated_candidates
from whisk_core.news.ranking import Ranker, checked
from whisk_core.news.sentences import sample_from, sample_of
from whisk_core.news.t5 import load_model
from whisk_core.news.topics import find_topics
from whisk_core.quotes.labels import label
from whisk_core.quotes.reading import read
from whisk_schemas.inputs import Text
from whisk_schemas.settings import Settings
from whisk_schemas.stages import Candidates, Excerpt, Traversal

GENERATED_TEXTS = 10


def group(texts: Sequence[Text], settings: Settings) -> np.ndarray:
    return find_topics([text.text for text in texts], settings, web_pages=True).main_topics()


def extract(traversal: Traversal) -> Candidates:
    job = traversal.job
    sample = sample_of(job, web_pages=True)
    if job.settings.rank_options.generator:
        pooled = [*map(sample.candidate, range(len(sample.sentences))), *generated_candidates(sample, GENERATED_TEXTS)]
        sample = sample_from(job, pooled, np.ones(len(pooled)), sample.sentences.query)
    found = Ranker(lda.score, pivoted_qr, entities=True).offer(sample)
    if found.candidates:  # the pages as a whole would be named after their boilerplate
        best = [Excerpt(each.seq, Text(each.quote.text)) for each in found.candidates]
        found.labels, found.keywords = label(read(replace(job, excerpts=best)))
    return found


def _load(settings: Settings) -> None:
    if settings.rank_options.generator:
        load_model(settings.rank_options.generator)


METHOD = checked(Method(extract=extract, select=lda.select, group=group), _load)
