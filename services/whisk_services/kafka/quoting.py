"""The shell that the traverser and the extractor share: one theme's record in, one out, the newest only."""

import logging
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any

from whisk_schemas.errors import FormatError
from whisk_schemas.stages import Job, Traversal
from whisk_services.kafka.agent import run_agent
from whisk_services.kafka.clients import new_producer
from whisk_services.kafka.records import Reader, Sender
from whisk_services.kafka.service import Service
from whisk_services.kafka.topics import PATHS
from whisk_services.metrics import STAGE_SECONDS, TEXTS_IN, TEXTS_OUT, TEXTS_REJECTED

log = logging.getLogger(__name__)

FETCH_BYTES = 32 << 20  # the further behind a worker is, the more outdated jobs one fetch lets it skip


def run_quoting(service: Service, source: str, kind: type, step: Callable[[Any], Any], target: str) -> None:
    stage = service.stage
    taken, given, refused = (each.labels(stage) for each in (TEXTS_IN, TEXTS_OUT, TEXTS_REJECTED))

    def work(messages: Sequence[Any]) -> None:
        newest: dict[tuple[str, int], tuple[Job, Any, Any]] = {}
        for message in messages:
            try:
                record = reader.read(message, kind)
            except FormatError as error:
                sender.dead_letter(stage, "", "unreadable record", str(error), message)
                continue
            job = record.job if isinstance(record, Traversal) else record
            held = newest.get((job.stream, job.theme))
            if not held or held[0].version <= job.version:
                newest[job.stream, job.theme] = job, record, message
        for job, record, message in newest.values():
            taken.inc(len(job.excerpts))
            try:
                with STAGE_SECONDS.labels(stage).time():
                    result = step(record)
            except Exception as error:  # No count depends on a job, and the theme's next one replaces it.
                log.exception("%s: could not quote theme %d of %r", stage, job.theme, job.stream)
                sender.dead_letter(stage, job.stream, "failed job", repr(error), message)
                refused.inc(len(job.excerpts))
            else:
                sender.send(target, job.stream, result, theme=job.theme if target == PATHS else 0)
                given.inc(len(job.excerpts))
        sender.flush()

    with closing(Reader(service.connection)) as reader:
        sender = Sender(new_producer(service.connection), service.topics)
        run_agent(service, [service.topics[source].name], work, FETCH_BYTES)
