"""Changes to the database. Each can be repeated without harm, since Kafka may deliver a record twice."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import msgspec
import numpy as np
from msgspec.structs import replace

from whisk_schemas.inputs import Text
from whisk_schemas.stages import Assignments, Themes
from whisk_schemas.summary import Event, Summary
from whisk_services.store.blocks import TextBlocks
from whisk_services.store.columns import ABSENT, ID_HASHES, THEMES
from whisk_services.store.layout import LAST_SEQ, first_key, id_hash
from whisk_services.store.reading import Reader, StreamOverview
from whisk_services.store.sealing import seal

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
        """Keep pieces of state under a stream and a short name. None deletes."""
        for (stream, name), content in pieces.items():
            number = self._register(stream)
            if content is None:
                self._db.execute("DELETE FROM pieces WHERE stream = ? AND name = ?", (number, name))
            else:
                self._db.execute(
                    "INSERT INTO pieces VALUES (?1, ?2, ?3) ON CONFLICT (stream, name) DO UPDATE SET content = ?3",
                    (number, name, seal(content)),
                )

    def add_texts(self, stream: str, seqs: np.ndarray, ids: Sequence[str], texts: Sequence[Text]) -> None:
        """Keep texts under their seqs and final ids. A seq that is already kept stays as it is."""
        number = self._register(stream)
        base = first_key(number)
        fresh = np.flatnonzero(ID_HASHES.get(self._db, base, seqs) == ABSENT).tolist()
        if len(fresh) < len(seqs):
            seqs, ids, texts = seqs[fresh], [ids[i] for i in fresh], [texts[i] for i in fresh]
        lines = (_encode(text if text.id == id else replace(text, id=id)) for id, text in zip(ids, texts, strict=True))
        TextBlocks(self._db, base).change(dict(zip(seqs.tolist(), lines, strict=True)))
        ID_HASHES.set(self._db, base, seqs, np.fromiter(map(id_hash, ids), np.int32, len(ids)))
        self._count_fields(number, texts, +1)

    def rename_texts(self, stream: str, ids: Mapping[int, str]) -> None:
        """Give new ids, by seq."""
        base = self._base(stream)
        for kept in self.texts(stream, np.fromiter(ids, np.int64)):
            TextBlocks(self._db, base).change({kept.seq: _encode(replace(kept.source, id=ids[kept.seq]))})
            ID_HASHES.set(self._db, base, np.array([kept.seq]), id_hash(ids[kept.seq]))

    def remove_texts(self, stream: str, seqs: np.ndarray) -> None:
        if not len(seqs):
            return
        number = self._number(stream)
        base = first_key(number)
        if self.fields(stream, 1):
            self._count_fields(number, (kept.source for kept in self.texts(stream, seqs)), -1)
        TextBlocks(self._db, base).change(dict.fromkeys(seqs.tolist()))
        THEMES.set(self._db, base, seqs, ABSENT)
        ID_HASHES.set(self._db, base, seqs, ABSENT)

    def erase_traces(self, stream: str) -> None:
        """Follow a person's deletion: old labels may hold the text's words, and the log holds old pages."""
        if events := self.events(stream):
            self._put_events(stream, [replace(event, label="") for event in events])
        self.erased = True

    def assign(self, assignments: Assignments) -> None:
        THEMES.set(self._db, first_key(self._register(assignments.stream)), assignments.seqs, assignments.themes)

    def put_summary(self, summary: Summary) -> None:
        """Publish a summary, unless a later version is there."""
        overview = StreamOverview(summary.stream, summary.version, summary.counts, len(summary.themes))
        number = self._register(summary.stream)
        if self._db.execute(
            "UPDATE streams SET version = ?2, overview = ?3 WHERE number = ?1 AND ifnull(version, ?2) <= ?2",
            (number, summary.version, _encode(overview)),
        ).rowcount:
            self._db.execute("INSERT OR REPLACE INTO summaries VALUES (?, ?)", (number, seal(_encode(summary))))
            self.news.add(summary.stream)

    def put_rejected_quotes(self, themes: Themes) -> None:
        """Keep the quotes that people have rejected, which a query must not bring back."""
        number = self._register(themes.stream)
        self._db.execute("DELETE FROM rejected_quotes WHERE stream = ?", (number,))
        if quotes := [quote for theme in themes.themes for quote in theme.rejected]:
            self._db.execute("INSERT INTO rejected_quotes VALUES (?, ?)", (number, seal(_encode(quotes))))

    def add_events(self, events: Iterable[Event]) -> None:
        by_stream = defaultdict(list)
        for event in events:
            by_stream[event.stream].append(event)
        for stream, new in by_stream.items():
            by_number = {event.number: event for event in (*new, *self.events(stream))}
            self._put_events(stream, [by_number[number] for number in sorted(by_number)[-KEPT_EVENTS:]])

    def _put_events(self, stream: str, events: list[Event]) -> None:
        self._db.execute("INSERT OR REPLACE INTO events VALUES (?, ?)", (self._register(stream), seal(_encode(events))))
        self.news.add(stream)

    def drop_stream(self, stream: str) -> None:
        """Remove a stream's texts, summary and events. Its pieces are the engine's to remove."""
        number = self._number(stream)
        base = first_key(number)
        for table in ("text_blocks", THEMES.table, ID_HASHES.table):
            self._db.execute(f"DELETE FROM {table} WHERE key BETWEEN ? AND ?", (base, base + LAST_SEQ))
        for table in ("summaries", "rejected_quotes", "events", "fields"):
            self._db.execute(f"DELETE FROM {table} WHERE stream = ?", (number,))
        self._db.execute("UPDATE streams SET overview = NULL WHERE number = ?", (number,))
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
