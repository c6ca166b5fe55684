"""The readers log how they read a file. Whoever uploaded it cannot see the log, so they get the same notes."""

import logging
import threading
from collections.abc import Iterator

from whisk_schemas.inputs import Texts

MAX_NOTES = 20


class _NoteTaker(logging.Handler):
    def __init__(self, notes: list[str]) -> None:
        super().__init__(logging.INFO)
        self._notes = notes
        self._thread = threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread and len(self._notes) < MAX_NOTES:
            self._notes.append(record.getMessage())


def next_batch(batches: Iterator[Texts], notes: list[str]) -> Texts | None:
    readers, taker = logging.getLogger("whisk_services.readers"), _NoteTaker(notes)
    readers.addHandler(taker)
    try:
        return next(batches, None)
    finally:
        readers.removeHandler(taker)
