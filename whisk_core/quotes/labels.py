"""Labels and keywords for a theme."""

from collections import Counter

from whisk_schemas.stages import Job


def label_job(job: Job) -> tuple[list[str], list[str]]:
    counts = Counter(word for each in job.excerpts for word in each.source.text.lower().split() if len(word) > 4)
    words = [word for word, _ in counts.most_common(8)]
    return [", ".join(words[:length]) for length in (2, 3, 4)], words
