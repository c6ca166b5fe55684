"""The traverse and extract stages: from one theme's job to its label and possible quotes."""

from whisk_core.methods import get_method
from whisk_core.quotes.labels import label_job
from whisk_schemas.stages import Candidates, Job, Traversal


def traverse(job: Job) -> Traversal:
    find_paths = get_method(job.settings.method).traverse
    return Traversal(job, find_paths(job) if find_paths and job.excerpts else [])


def extract(traversal: Traversal) -> Candidates:
    job = traversal.job
    found = get_method(job.settings.method).extract(traversal) if job.excerpts else []
    if not isinstance(found, Candidates):
        found = Candidates(job.stream, job.theme, job.version, [], found)
    if not found.labels and job.excerpts:
        found.labels, keywords = label_job(job)
        found.keywords = found.keywords or keywords
    if getattr(job.settings.rank_options, "entities", None):
        from whisk_core.news import rerank

        found = rerank(found, job)
    return found
