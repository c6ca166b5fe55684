"""Opening, locking and committing."""

import asyncio
import logging
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Self, TypeVar

from filelock import FileLock, Timeout

from whisk_schemas.errors import FormatError, WhiskError
from whisk_services.store.layout import APPLICATION_ID, FORMAT_VERSION, PAGE_BYTES, TABLES
from whisk_services.store.reading import Reader
from whisk_services.store.writing import Transaction

DATABASE_NAME = "whisk.sqlite"
LOG_BYTES = 16 << 20
PROBE_BYTES = 1 << 20
IDLE_READERS = 8
BUSY_SECONDS = 10
NOT_STORED = "the data folder cannot be written, so this was not stored"

log = logging.getLogger(__name__)
T = TypeVar("T")


class StorageError(WhiskError):
    """The disk refused a write."""


class Store:
    """One writer at a time and any number of readers, from any threads. Readers see only what is committed."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / DATABASE_NAME
        self._watchers: list[Callable[[set[str]], None]] = []
        self._readers: list[sqlite3.Connection] = []
        self._writing = threading.Lock()
        self._log_holds_erased = False
        self._folder_lock = FileLock(folder / "whisk.lock", thread_local=False)
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder_lock.acquire(blocking=False)
        except Timeout:
            raise WhiskError(f"another whisk is using {folder}; stop it, or choose another data folder") from None
        except OSError as error:
            raise WhiskError(f"cannot use {folder} as the data folder: {error.strerror}") from None
        try:
            self._db = self._open()
        except BaseException:
            self._folder_lock.release()
            raise
        self._empty_log()

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self.path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)

    def _open(self) -> sqlite3.Connection:
        try:
            self.path.touch(mode=0o600)
            with closing(self._connect()) as db:
                self._check_format(db)
            db = self._connect()
            db.executescript(
                f"""PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
                PRAGMA secure_delete = ON; PRAGMA cache_size = -16384; PRAGMA journal_size_limit = {LOG_BYTES};
                PRAGMA wal_autocheckpoint = {LOG_BYTES // PAGE_BYTES};"""
            )
        except (sqlite3.DatabaseError, OSError) as error:
            raise FormatError(f"cannot open {self.path}: {error}") from None
        return db

    def _check_format(self, db: sqlite3.Connection) -> None:
        if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            db.executescript(
                f"""PRAGMA page_size = {PAGE_BYTES}; BEGIN; {TABLES} PRAGMA application_id = {APPLICATION_ID};
                PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"""
            )
        if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise FormatError(f"{self.path} is not a whisk database")
        if (version := db.execute("PRAGMA user_version").fetchone()[0]) != FORMAT_VERSION:
            raise FormatError(f"{self.path} has format {version} and this whisk reads {FORMAT_VERSION}; upgrade whisk")

    def watch(self, watcher: Callable[[set[str]], None]) -> None:
        """After each commit, call `watcher` in the writer's thread with the streams that have news."""
        self._watchers.append(watcher)

    def unwatch(self, watcher: Callable[[set[str]], None]) -> None:
        self._watchers.remove(watcher)

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """A transaction that is on disk when the block ends, or leaves no trace if the block raises."""
        with self._writing:
            transaction = Transaction(self._db)
            try:
                self._db.execute("BEGIN IMMEDIATE")
                yield transaction
                self._db.execute("COMMIT")
            except sqlite3.OperationalError as error:
                raise StorageError(f"{NOT_STORED}: {error}") from error
            finally:
                self._db.rollback()
            if transaction.erased or self._log_holds_erased:
                self._empty_log()
        if transaction.news:
            for watcher in self._watchers:
                watcher(transaction.news)

    def has_room(self) -> bool:
        """Whether the disk takes a write of a useful size."""
        try:
            for size in (PROBE_BYTES, 0):
                with self.write() as transaction:
                    transaction.set_mark("probe", bytes(size))
        except StorageError:
            return False
        return True

    def _empty_log(self) -> None:
        """The write-ahead log holds older copies of pages, and so of deleted texts."""
        try:
            blocked = self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        except sqlite3.OperationalError:
            blocked = True
        if blocked and not self._log_holds_erased:
            log.warning("deleted texts stay in %s-wal while another program reads it or the disk is full", self.path)
        self._log_holds_erased = bool(blocked)
        self._db.execute(f"PRAGMA busy_timeout = {0 if blocked else BUSY_SECONDS * 1000}")  # Wait only once.

    @contextmanager
    def read(self) -> Iterator[Reader]:
        """One consistent view. Keep it short: the log cannot be emptied while it is open."""
        try:
            db = self._readers.pop()
        except IndexError:
            db = self._connect()
        try:
            db.execute("BEGIN")
            yield Reader(db)
        finally:
            db.rollback()
            if len(self._readers) < IDLE_READERS:
                self._readers.append(db)
            else:
                db.close()

    async def ask(self, question: Callable[[Reader], T]) -> T:
        """Read in a thread, leaving the event loop free."""

        def read() -> T:
            with self.read() as reader:
                return question(reader)

        return await asyncio.to_thread(read)

    def size(self) -> int:
        """Bytes on disk."""
        return sum(path.stat().st_size for path in self.path.parent.glob(f"{DATABASE_NAME}*"))

    def close(self) -> None:
        with self._writing:
            while self._readers:
                self._readers.pop().close()
            self._db.close()
            self._folder_lock.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
