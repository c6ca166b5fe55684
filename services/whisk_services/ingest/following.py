"""`whisk ingest --follow`: inputs that keep growing, each in a thread. A file's rows are sent exactly once."""

import logging
import os
import queue
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO

from kafka.errors import KafkaError

from whisk_services.ingest import Ingest
from whisk_services.ingest.bookmark import Bookmark
from whisk_services.kafka.clients import STALL_SECONDS, new_producer, refuse_if_forbidden
from whisk_services.kafka.connection import Connection
from whisk_services.kafka.records import Sender
from whisk_services.kafka.topics import Topics
from whisk_services.readers import ReadOptions, read
from whisk_services.readers.opening import Progress, file_blocks
from whisk_services.readers.reading import Reading

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.1
_RETRY_SECONDS = 2


class _StoppedError(Exception):
    """Ending the blocks instead would make a row of a line that is half written."""


@dataclass
class Following:
    connection: Connection
    topics: Topics
    ingest: Ingest
    options: ReadOptions
    names: Sequence[str]
    stopping: threading.Event = field(default_factory=threading.Event)

    def run(self) -> None:
        """Until every input has ended, one has failed, or this thread is interrupted."""
        endings: queue.SimpleQueue[Exception | None] = queue.SimpleQueue()

        def follow(name: str) -> None:
            try:
                _File(self, Path(name)).follow() if name in files else self._pipe(name)
                endings.put(None)
            except Exception as error:
                endings.put(error)

        files = {name for name in self.names if name != "-" and Path(name).is_file()}
        threads = {name: threading.Thread(target=follow, args=(name,), daemon=True) for name in self.names}
        try:
            for thread in threads.values():
                thread.start()
            for _ in threads:
                if error := endings.get():
                    raise error
        finally:
            self.stopping.set()
            for name in files:
                if threads[name].is_alive():
                    threads[name].join(STALL_SECONDS)

    def _pipe(self, name: str) -> None:
        sender = Sender(new_producer(self.connection), self.topics)
        self.ingest.send(sender, read([name], self.options, live=True), live=True)


class _File:
    def __init__(self, following: Following, path: Path) -> None:
        self._following, self._path = following, path
        self._replaced = False
        self._last_bookmark: str | None = None

    def follow(self) -> None:
        while True:
            with self._path.open("rb") as file:
                while not self._sent_to_its_end(file):
                    self._pause(_RETRY_SECONDS)
            if not self._replaced:  # Its format cannot grow, as a workbook cannot.
                return
            log.info("%s was replaced or cut short; going on with the new file", self._path)

    def _sent_to_its_end(self, file: IO[bytes]) -> bool:
        following, self._replaced = self._following, False
        try:
            bookmark = Bookmark(following.connection, following.topics, file, following.options.stream)
            with closing(bookmark):
                bookmark.supersede(self._last_bookmark)
                self._last_bookmark = bookmark.name
                blocks, reading = partial(self._blocks, file, bookmark), Reading(following.options, live=True)
                for batch in reading.input(str(self._path), blocks, self._path, several=len(following.names) > 1):
                    bookmark.take(batch)
                following.ingest.count(bookmark.commit())
        except KafkaError as error:
            refuse_if_forbidden(error)
            log.warning("%s: going back to what Kafka has confirmed, after %r", self._path, error)
            return False
        return True

    def _blocks(self, file: IO[bytes], bookmark: Bookmark, progress: Progress) -> Iterator[bytes]:
        while True:
            for block in file_blocks(file, live=True, progress=progress):
                bookmark.read(block)
                yield block
                self._following.ingest.count(bookmark.commit())  # The reader has given this block's rows.
                self._pause(0)
            if self._replaced:
                return
            self._pause(_POLL_SECONDS)
            with suppress(FileNotFoundError):
                now = self._path.stat()
                self._replaced = now.st_ino != os.fstat(file.fileno()).st_ino or now.st_size < file.tell()

    def _pause(self, seconds: float) -> None:
        if self._following.stopping.wait(seconds):
            raise _StoppedError
