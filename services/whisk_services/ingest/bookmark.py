"""How much of a followed file has been sent. It is kept in Kafka, in the same transaction as the texts.

A bookmark belongs to a path and to the bytes read from it so far. So a file that has grown keeps its bookmark, and
another file at that path, here or on another machine, gets its own.
"""

import hashlib
import os
import uuid
from typing import IO

from msgspec.structs import replace

from whisk_schemas import wire
from whisk_schemas.inputs import Texts
from whisk_services.ingest import send_texts
from whisk_services.kafka.clients import STALL_SECONDS, close_producer, new_producer, unless_stalled
from whisk_services.kafka.connection import Connection
from whisk_services.kafka.records import Sender
from whisk_services.kafka.state_log import Key, StateLog
from whisk_services.kafka.topics import FOLLOWED, TEXTS, Topics
from whisk_services.readers.limits import BLOCK_BYTES

# A bookmark's pieces: the size and digest of what was read, and the texts and rejections sent to each stream.
_READ, _SENT = "read", "sent/"
_TRANSACTION_MS = 20_000  # the longest that a killed sender's open transaction holds up the preprocessors


class Bookmark:
    """Takes a file's blocks and batches from its start, and sends what no earlier run has."""

    def __init__(self, connection: Connection, topics: Topics, file: IO[bytes], stream: str | None) -> None:
        source = hashlib.sha256(os.fsencode(f"{topics[TEXTS].id}\0{os.path.abspath(file.name)}\0{stream}")).hexdigest()
        self._state = StateLog(FOLLOWED, topics[FOLLOWED].partition_of(source))
        known = self._state.restore(connection, lambda: None)
        self.name = _longest_match(known, source, file) or f"{source}.{uuid.uuid4().hex}"
        self._producer = new_producer(
            connection, transactional_id=connection.named(self.name), transaction_timeout_ms=_TRANSACTION_MS
        )
        try:
            self._producer.init_transactions()  # fences another sender of this file, so what is read next is final
            if (self.name, _READ) in known:
                known = self._state.restore(connection, lambda: None)
        except BaseException:
            self.close()
            raise
        self._sender = Sender(self._producer, topics, STALL_SECONDS)
        self._sent = {
            piece.removeprefix(_SENT): wire.decode(value, tuple[int, int])
            for (name, piece), value in known.items()
            if name == self.name and piece != _READ
        }
        self._seen: dict[str, tuple[int, int]] = {}
        self._size, self._digest = 0, hashlib.sha256()
        self._new: list[Texts] = []
        self._known = list(known)
        self._outdated: list[Key] = []

    def supersede(self, name: str | None) -> None:
        """Have the next commit delete the bookmark of the file that this one replaced."""
        self._outdated = [key for key in self._known if key[0] == name != self.name]

    def read(self, block: bytes) -> None:
        self._size += len(block)
        self._digest.update(block)

    def take(self, batch: Texts) -> None:
        texts, rejected = self._seen.get(batch.stream, (0, 0))
        self._seen[batch.stream] = texts + len(batch.texts), rejected + len(batch.rejected)
        sent_texts, sent_rejected = self._sent.get(batch.stream, (0, 0))
        new = replace(
            batch,
            texts=batch.texts[max(0, sent_texts - texts) :],
            rejected=batch.rejected[max(0, sent_rejected - rejected) :],
        )
        if new.texts or new.rejected:
            self._new.append(new)

    def commit(self) -> list[Texts]:
        """Send the new batches, all or none, and return them."""
        new, self._new = self._new, []
        if new:
            pieces: dict[Key, bytes | None] = dict.fromkeys(self._outdated)
            pieces[self.name, _READ], self._outdated = wire.encode((self._size, self._digest.digest())), []
            self._producer.begin_transaction()
            for batch in new:
                send_texts(self._sender, batch)
                counts = tuple(map(max, self._seen[batch.stream], self._sent.get(batch.stream, (0, 0))))
                pieces[self.name, _SENT + batch.stream] = wire.encode(counts)
            self._state.write(self._sender, pieces)
            self._sender.flush()
            unless_stalled(self._producer.commit_transaction)
        return new

    def close(self) -> None:
        close_producer(self._producer)


def _longest_match(known: dict[Key, bytes], source: str, file: IO[bytes]) -> str | None:
    """The name of the bookmark that this file has grown from. The file is read once, and left at its start."""
    marks = sorted(
        (wire.decode(value, tuple[int, bytes]), name)
        for (name, piece), value in known.items()
        if piece == _READ and name.startswith(source)
    )
    file.seek(0)
    found, digest = None, hashlib.sha256()
    for (size, expected), name in marks:
        while block := file.read(min(BLOCK_BYTES, size - file.tell())):
            digest.update(block)
        if digest.digest() == expected:
            found = name
    file.seek(0)
    return found
