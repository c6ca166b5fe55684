"""Questions to the database."""

import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
import numpy as np

from whisk_schemas.errors import NotFoundError
from whisk_schemas.inputs import Text
from whisk_schemas.summary import Counts, Event, Summary
from whisk_services.store.columns import ABSENT, ID_HASHES, THEMES
from whisk_services.store.layout import LAST_SEQ, first_key, id_hash

_TEXT_COLUMNS = "key, text, id, author, time, score, parent, meta"
_KEY_LIST = "SELECT value FROM json_each(?)"
_decode_meta = msgspec.json.Decoder(dict[str, Any]).decode
_decode_summary = msgspec.json.Decoder(Summary).decode


class KeptText(msgspec.Struct, gc=False):
    seq: int
    source: Text  # with its final id
    theme: int  # negative for none


class StreamOverview(msgspec.Struct):
    stream: str
    version: int
    counts: Counts
    themes: int


class Reader:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def _value(self, query: str, *values: object) -> Any:
        row = self._db.execute(query, values).fetchone()
        return row[0] if row else None

    def _number(self, stream: str) -> int:
        """Streams are numbered from 1, so an unknown one has no rows."""
        return self._value("SELECT number FROM streams WHERE name = ?", stream) or 0

    def _base(self, stream: str) -> int:
        return first_key(self._number(stream))

    def mark(self, name: str) -> bytes | None:
        return self._value("SELECT value FROM marks WHERE name = ?", name)

    def pieces(self) -> dict[tuple[str, str], bytes]:
        return {(stream, name): value for stream, name, value in self._db.execute("SELECT * FROM pieces")}

    def streams(self) -> list[StreamOverview]:
        rows = self._db.execute("SELECT overview FROM summaries WHERE overview IS NOT NULL")
        return sorted((msgspec.json.decode(row[0], type=StreamOverview) for row in rows), key=lambda each: each.stream)

    def stream_count(self) -> int:
        return self._value("SELECT count(overview) FROM summaries")

    def version(self, stream: str) -> int | None:
        """The version of the stream's summary, or None for a stream that has none."""
        return self._value(
            "SELECT version FROM summaries WHERE stream = ? AND overview IS NOT NULL", self._number(stream)
        )

    def summary_json(self, stream: str) -> bytes | None:
        return self._value("SELECT json FROM summaries WHERE stream = ?", self._number(stream))

    def summary(self, stream: str) -> Summary:
        if (content := self.summary_json(stream)) is None:
            raise no_stream(stream)
        return _decode_summary(content)

    def events(self, stream: str, after: int = 0) -> list[Event]:
        base = self._base(stream)
        query = "SELECT label, json FROM events WHERE key > ? AND key <= ? ORDER BY key"
        return [
            msgspec.structs.replace(msgspec.json.decode(content, type=Event), label=label)
            for label, content in self._db.execute(query, (base + after, base + LAST_SEQ))
        ]

    def last_event(self, stream: str) -> int:
        base = self._base(stream)
        return (
            self._value("SELECT max(key) FROM events WHERE key BETWEEN ? AND ?", base, base + LAST_SEQ) or base
        ) - base

    def fields(self, stream: str, limit: int) -> list[tuple[str, int]]:
        """The commonest metadata fields, with the number of texts that have each."""
        query = "SELECT name, count FROM fields WHERE stream = ? ORDER BY count DESC, name LIMIT ?"
        return self._db.execute(query, (self._number(stream), limit)).fetchall()

    def members(self, stream: str, theme: int | None = None) -> np.ndarray:
        """The rising seqs of a theme's texts, or of all that a tick has placed."""
        cells = THEMES.read(self._db, self._base(stream))
        return cells.seqs(cells.values != ABSENT if theme is None else cells.values == theme)

    def themes(self, stream: str, seqs: np.ndarray) -> np.ndarray:
        return THEMES.get(self._db, self._base(stream), seqs)

    def texts(self, stream: str, seqs: np.ndarray) -> list[KeptText]:
        """Those of these texts that are kept, oldest first."""
        base = self._base(stream)
        query = f"SELECT {_TEXT_COLUMNS} FROM texts WHERE key IN ({_KEY_LIST}) ORDER BY key"
        rows = self._db.execute(query, (key_list(base, seqs),)).fetchall()
        found = np.array([row[0] - base for row in rows], np.int64)
        return [
            KeptText(key - base, Text(text, text_id, author, time, score, parent, meta and _decode_meta(meta)), theme)
            for (key, text, text_id, author, time, score, parent, meta), theme in zip(
                rows, THEMES.get(self._db, base, found).tolist(), strict=True
            )
        ]

    def find(self, stream: str, ids: Iterable[str]) -> dict[str, KeptText]:
        wanted = set(ids)
        cells = ID_HASHES.read(self._db, self._base(stream))
        seqs = cells.seqs(np.isin(cells.values, np.array([id_hash(each) for each in wanted], np.int32)))
        return {kept.source.id: kept for kept in self.texts(stream, seqs) if kept.source.id in wanted}

    def matching(self, stream: str, seqs: np.ndarray, words: Sequence[str]) -> np.ndarray:
        """Those of these texts that hold every one of `words`, in upper or lower case."""
        base = self._base(stream)
        conditions = "".join(" AND text GLOB ?" for _ in words)
        query = f"SELECT key FROM texts WHERE key IN ({_KEY_LIST}){conditions} ORDER BY key"
        rows = self._db.execute(query, (key_list(base, seqs), *map(_pattern, words)))
        return np.array([key - base for (key,) in rows], np.int64)


def _pattern(word: str) -> str:
    """LIKE would ignore case in ASCII only."""

    def either_case(letter: str) -> str:
        forms = sorted({form for form in (letter, letter.lower(), letter.upper()) if len(form) == 1})
        return f"[{''.join(forms)}]" if len(forms) > 1 or letter in "*?[" else letter

    return f"*{''.join(map(either_case, word))}*"


def key_list(base: int, seqs: np.ndarray) -> str:
    return msgspec.json.encode((seqs + base).tolist()).decode()


def no_stream(stream: str) -> NotFoundError:
    return NotFoundError(f"there is no stream {stream!r}")
