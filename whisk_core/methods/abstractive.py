"""The NoDAPL report's neural stage, with a pretrained T5 model in place of its pointer-generator network."""

import numpy as np

from whisk_core.methods import Method, centroid
from whisk_core.news.generation import generated_candidates, generator_of
from whisk_core.news.ranking import Ranker, checked
from whisk_core.news.sentences import sample_from, sample_of
from whisk_core.news.t5 import load_model
from whisk_schemas.stages import Candidates, Traversal

MIN_TEXTS = 3
_RANKER = Ranker(centroid.score)


def extract(traversal: Traversal) -> Candidates:
    job = traversal.job
    sample = sample_of(job)
    written = generated_candidates(sample, max(MIN_TEXTS, job.settings.quotes))
    return _RANKER.offer(sample_from(job, written, np.ones(len(written)), sample.sentences.query))


METHOD = checked(Method(extract=extract, select=_RANKER.select), lambda settings: load_model(generator_of(settings)))
