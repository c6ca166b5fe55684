"""The traverse and extract stages: from one theme's job to its label and possible quotes."""

from whisk_core.methods import get_method
from whisk_core.quotes.labels import label
from whisk_core.quotes.reading import forget, read
from whisk_schemas.stages import UNTHEMED, Candidates, Job, Traversal


def traverse(job: Job) -> Traversal:
    find_paths = get_method(job.settings.method).traverse
    return Traversal(job, find_paths(job) if find_paths and job.excerpts else [])


def extract(traversal: Traversal) -> Candidates:
    job = traversal.job
    found = get_method(job.settings.method).extract(traversal) if job.excerpts else []
    if not isinstance(found, Candidates):
        found = Candidates(job.stream, job.theme, job.version, [], found)
    if not found.labels and job.excerpts and job.theme != UNTHEMED:
        found.labels, keywords = label(read(job))
        found.keywords = found.keywords or keywords
    forget()
    if found.candidates and (job.settings.rank_options.entities or job.settings.rank_options.order):
        from whisk_core.news import refine

        found = refine(found, job)
    return found
