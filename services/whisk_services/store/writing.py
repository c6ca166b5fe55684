"""Changes to the database. Each can be repeated without harm, since Kafka may deliver a record twice."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import msgspec
import numpy as np

from whisk_schemas.inputs import Text
from whisk_schemas.stages import Assignments
from whisk_schemas.summary import Event, Summary
from whisk_services.store.columns import ABSENT, ID_HASHES, THEMES
from whisk_services.store.layout import LAST_SEQ, first_key, id_hash
from whisk_services.store.reading import Reader, StreamOverview, key_list

KEPT_EVENTS = 1000
_encode = msgspec.json.encode


class Transaction(Reader):
    """Reads here see the transaction's own changes."""

    def __init__(self, db: sqlite3.Connection) -> None:
        super().__init__(db)
        self.news: set[str] = set()
        self.erased = False

    def _register(self, stream: str) -> int:
        self._db.execute("INSERT OR IGNORE INTO streams (name) VALUES (?)", (stream,))
        return self._number(stream)

    def set_mark(self, name: str, value: bytes) -> None:
        """Keep a small value of the caller's, such as its settings or its place in a topic."""
        self._db.execute("INSERT OR REPLACE INTO marks VALUES (?, ?)", (name, value))

    def put_pieces(self, pieces: Mapping[tuple[str, str], bytes | None]) -> None:
        self._db.executemany(
            "DELETE FROM pieces WHERE stream = ? AND name = ?", [key for key, value in pieces.items() if value is None]
        )
        self._db.executemany(
            "INSERT INTO pieces VALUES (?, ?, ?) ON CONFLICT (stream, name) DO UPDATE SET value = excluded.value",
            [(*key, value) for key, value in pieces.items() if value is not None],
        )

    def add_texts(self, stream: str, seqs: np.ndarray, ids: Sequence[str], texts: Sequence[Text]) -> None:
        """Keep texts under their seqs and final ids. A seq that is already kept stays as it is."""
        number = self._register(stream)
        base = first_key(number)
        fresh = np.flatnonzero(ID_HASHES.get(self._db, base, seqs) == ABSENT)
        if len(fresh) < len(seqs):
            seqs, ids, texts = seqs[fresh], [ids[i] for i in fresh], [texts[i] for i in fresh]
        self._db.executemany(
            "INSERT INTO texts VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (key, text_id, t.author, t.time, t.score, t.parent, _encode(t.meta) if t.meta else None, t.text)
                for key, text_id, t in zip((seqs + base).tolist(), ids, texts, strict=True)
            ],
        )
        ID_HASHES.set(self._db, base, seqs, np.fromiter(map(id_hash, ids), np.int32, len(ids)))
        self._count_fields(number, texts, +1)

    def rename_texts(self, stream: str, ids: Mapping[int, str]) -> None:
        """Give new ids, by seq."""
        base = self._base(stream)
        for seq, text_id in ids.items():
            if self._db.execute("UPDATE texts SET id = ? WHERE key = ?", (text_id, base + seq)).rowcount:
                ID_HASHES.set(self._db, base, np.array([seq]), id_hash(text_id))

    def remove_texts(self, stream: str, seqs: np.ndarray) -> None:
        if not len(seqs):
            return
        number = self._number(stream)
        base = first_key(number)
        if self.fields(stream, 1):
            self._count_fields(number, (kept.source for kept in self.texts(stream, seqs)), -1)
        self._db.execute("DELETE FROM texts WHERE key IN (SELECT value FROM json_each(?))", (key_list(base, seqs),))
        THEMES.set(self._db, base, seqs, ABSENT)
        ID_HASHES.set(self._db, base, seqs, ABSENT)

    def erase_traces(self, stream: str) -> None:
        """Follow a person's deletion: old labels may hold the text's words, and the log holds old pages."""
        base = self._base(stream)
        self._db.execute("UPDATE events SET label = '' WHERE key BETWEEN ? AND ?", (base, base + LAST_SEQ))
        self.erased = True

    def assign(self, assignments: Assignments) -> None:
        THEMES.set(self._db, first_key(self._register(assignments.stream)), assignments.seqs, assignments.themes)

    def put_summary(self, summary: Summary) -> None:
        """Publish a summary, unless a later version is there."""
        overview = StreamOverview(summary.stream, summary.version, summary.counts, len(summary.themes))
        self._db.execute(
            """INSERT INTO summaries VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT (stream) DO UPDATE SET version = ?2, overview = ?3, json = ?4 WHERE version <= ?2""",
            (self._register(summary.stream), summary.version, _encode(overview), _encode(summary)),
        )
        self.news.add(summary.stream)

    def add_events(self, events: Iterable[Event]) -> None:
        for event in events:
            base = first_key(self._register(event.stream))
            key = base + event.number
            unlabelled = _encode(msgspec.structs.replace(event, label=""))
            self._db.execute("INSERT OR IGNORE INTO events VALUES (?, ?, ?)", (key, event.label, unlabelled))
            self._db.execute("DELETE FROM events WHERE key BETWEEN ? AND ?", (base, key - KEPT_EVENTS))
            self.news.add(event.stream)

    def drop_stream(self, stream: str) -> None:
        """Remove a stream's texts, summary and events. Its pieces are the engine's to remove."""
        number = self._number(stream)
        base = first_key(number)
        for table in ("texts", THEMES.table, ID_HASHES.table, "events"):
            self._db.execute(f"DELETE FROM {table} WHERE key BETWEEN ? AND ?", (base, base + LAST_SEQ))
        self._db.execute("DELETE FROM fields WHERE stream = ?", (number,))
        self._db.execute("UPDATE summaries SET overview = NULL, json = NULL WHERE stream = ?", (number,))
        self.news.add(stream)
        self.erased = True

    def _count_fields(self, number: int, texts: Iterable[Text], sign: int) -> None:
        names: list[str] = []
        for text in texts:
            if text.meta:
                names += text.meta
            if text.author is not None:
                names.append("author")
            if text.score is not None:
                names.append("score")
        counts = Counter(names)
        self._db.executemany(
            "INSERT INTO fields VALUES (?1, ?2, ?3) ON CONFLICT (stream, name) DO UPDATE SET count = count + ?3",
            [(number, name, sign * count) for name, count in counts.items()],
        )
        if sign < 0:
            self._db.execute("DELETE FROM fields WHERE stream = ? AND count <= 0", (number,))
