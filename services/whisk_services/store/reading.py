"""Questions to the database."""

import sqlite3
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import msgspec
import numpy as np

from whisk_schemas.errors import NotFoundError
from whisk_schemas.inputs import Text
from whisk_schemas.summary import Counts, Event, Quote, Summary
from whisk_services.store.blocks import TextBlocks
from whisk_services.store.columns import ABSENT, ID_HASHES, THEMES
from whisk_services.store.layout import first_key, id_hash
from whisk_services.store.sealing import unseal

_decode_text = msgspec.json.Decoder(Text).decode
_decode_events = msgspec.json.Decoder(list[Event]).decode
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
        rows = self._db.execute("SELECT streams.name, pieces.name, content FROM pieces JOIN streams ON stream = number")
        return {(stream, name): unseal(content) for stream, name, content in rows}

    def streams(self) -> list[StreamOverview]:
        rows = self._db.execute("SELECT overview FROM streams WHERE overview IS NOT NULL")
        return sorted((msgspec.json.decode(row[0], type=StreamOverview) for row in rows), key=lambda each: each.stream)

    def stream_count(self, coming: Iterable[str] = ()) -> int:
        """How many streams there are, with those that are about to be made."""
        new = sum(self.version(stream) is None for stream in coming)
        return new + self._value("SELECT count(*) FROM streams WHERE overview IS NOT NULL")

    def version(self, stream: str) -> int | None:
        """The version of the stream's summary, or None for a stream that has none."""
        return self._value("SELECT version FROM streams WHERE name = ? AND overview IS NOT NULL", stream)

    def require(self, stream: str) -> None:
        if self.version(stream) is None:
            raise no_stream(stream)

    def theme(self, stream: str, theme: int) -> int:
        """The id of a theme, or of the one that it was merged into."""
        summary = self.summary(stream)
        theme = summary.merged.get(theme, theme)
        if all(each.id != theme for each in summary.themes):
            raise NotFoundError(f"stream {stream!r} has no theme {theme}")
        return theme

    def summary_json(self, stream: str) -> bytes | None:
        content = self._value("SELECT content FROM summaries WHERE stream = ?", self._number(stream))
        return unseal(content) if content else None

    def summary(self, stream: str) -> Summary:
        if (content := self.summary_json(stream)) is None:
            raise no_stream(stream)
        return _decode_summary(content)

    def rejected_quotes(self, stream: str) -> list[Quote]:
        content = self._value("SELECT content FROM rejected_quotes WHERE stream = ?", self._number(stream))
        return msgspec.json.decode(unseal(content), type=list[Quote]) if content else []

    def events(self, stream: str) -> list[Event]:
        """The latest events, in order."""
        content = self._value("SELECT content FROM events WHERE stream = ?", self._number(stream))
        return _decode_events(unseal(content)) if content else []

    def fields(self, stream: str, limit: int) -> list[tuple[str, int]]:
        """The commonest metadata fields, with the number of texts that have each."""
        query = "SELECT name, count FROM fields WHERE stream = ? ORDER BY count DESC, name LIMIT ?"
        return self._db.execute(query, (self._number(stream), limit)).fetchall()

    def members(self, stream: str, theme: int | None = None) -> np.ndarray:
        """The rising seqs of a theme's texts, or of all kept texts."""
        cells = (ID_HASHES if theme is None else THEMES).read(self._db, self._base(stream))
        return cells.seqs(cells.values != ABSENT if theme is None else cells.values == theme)

    def assignments(self, stream: str) -> tuple[np.ndarray, np.ndarray]:
        """The rising seqs of the texts that a tick has placed, and their themes."""
        cells = THEMES.read(self._db, self._base(stream))
        placed = cells.values != ABSENT
        return cells.seqs(placed), cells.values[placed]

    def texts(self, stream: str, seqs: np.ndarray) -> list[KeptText]:
        """Those of these texts that are kept, oldest first."""
        base = self._base(stream)
        lines = dict(TextBlocks(self._db, base).lines(np.sort(seqs).tolist()))
        themes = THEMES.get(self._db, base, np.fromiter(lines, np.int64, len(lines)))
        return list(map(KeptText, lines, map(_decode_text, lines.values()), themes.tolist()))

    def find(self, stream: str, ids: Iterable[str]) -> dict[str, KeptText]:
        wanted = set(ids)
        cells = ID_HASHES.read(self._db, self._base(stream))
        seqs = cells.seqs(np.isin(cells.values, np.array([id_hash(each) for each in wanted], np.int32)))
        return {kept.source.id: kept for kept in self.texts(stream, seqs) if kept.source.id in wanted}

    def text(self, stream: str, text_id: str) -> KeptText:
        if kept := self.find(stream, [text_id]).get(text_id):
            return kept
        raise no_text(stream, text_id)

    def matching(self, stream: str, seqs: np.ndarray, words: Sequence[str]) -> list[int]:
        """Those of these texts that hold every one of `words`, in upper or lower case, oldest first."""
        words = [word.casefold() for word in words]
        longest_in_json = msgspec.json.encode(max(words, key=len)).decode()[1:-1]
        blocks = TextBlocks(self._db, self._base(stream))
        return [
            seq
            for seq, line in blocks.lines(np.sort(seqs).tolist(), partial(_holds, longest_in_json))
            if longest_in_json in line.decode().casefold()
            and all(map(_decode_text(line).text.casefold().__contains__, words))
        ]


def _holds(word: str, content: bytes) -> bool:
    """Whether the case-folded content holds `word`. Folding ASCII is quick, and often the rest cannot matter."""
    codes = np.frombuffer(content, np.uint8)
    beyond_ascii = codes[codes > 127].tobytes().decode().casefold()
    if any(letter in beyond_ascii for letter in word):
        return word in content.decode().casefold()
    return word.encode() in content.lower()


def no_text(stream: str, text_id: str) -> NotFoundError:
    return NotFoundError(f"stream {stream!r} has no text {text_id!r}")


def no_stream(stream: str) -> NotFoundError:
    return NotFoundError(f"there is no stream {stream!r}")
