"""JSON documents. A list, or an object too large to load, is read a member at a time."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Texts
from whisk_services.readers.batches import in_chunks
from whisk_services.readers.json_lines import LENIENT, without_surrogates
from whisk_services.readers.limits import MAX_NESTING, MAX_ROW_SIZE
from whisk_services.readers.nested import TOP, NestedReader
from whisk_services.readers.options import ReadOptions
from whisk_services.readers.source import Source, is_undecoded

_SPACE = re.compile(r"[\s\x1a]*")
_ASSIGNMENT = re.compile(r"window\.[\w.]+ = ")  # Twitter's archives are scripts
_MAX_WRAPPERS = 10
_TOO_LARGE = object()

Member = tuple[str | None, Any, int]  # the key it is listed under (None for a whole document), its value and its size


def read(source: Source, options: ReadOptions) -> Iterator[Texts]:
    reader = NestedReader(source.name, options)
    count = 0

    def where(index: int) -> str:
        return f"{source.name}, record {count + index + 1}"

    for kind, members in groupby(_Scanner(source).members(), key=lambda member: member[0]):
        for chunk in in_chunks(members, lambda member: member[2]):
            items = [value for _, value, _ in chunk]
            if kind is None and len(items) == 1 and not count and isinstance(items[0], dict):
                yield from reader.document(items[0])
            else:
                yield from reader.batches(items, where, kind=kind or TOP)
            count += len(items)


class _Scanner:
    """Steps over the punctuation between members, and leaves each member to the standard decoder."""

    def __init__(self, source: Source):
        self._name = source.name
        self._blocks = source.text_blocks()
        self._text = ""
        self._at = 0
        self._lines_before = 0

    def members(self) -> Iterator[Member]:
        self._peek()
        if assignment := _ASSIGNMENT.match(self._text, self._at):
            self._at = assignment.end()
        while first := self._peek():
            yield from self._inside(TOP, 0) if first == "[" else self._member(None, 0)

    def _member(self, kind: str | None, depth: int, key: str | None = None) -> Iterator[Member]:
        value, size = self._value()
        if value is _TOO_LARGE:
            yield from self._inside(key or kind or TOP, depth + 1)
        elif key is None or isinstance(value, str):
            yield kind, value, size
        elif any(map(str.isdigit, key)):
            yield kind, {key: value}, size
        elif isinstance(value, list):
            yield from ((key, each, size // len(value)) for each in value)

    def _inside(self, kind: str, depth: int) -> Iterator[Member]:
        opening = self._peek()
        if opening not in "[{" or depth > _MAX_WRAPPERS:
            raise self._error(f"a record is over {MAX_ROW_SIZE >> 20} MB")
        closing = "]" if opening == "[" else "}"
        self._at += 1
        while self._peek() != closing:
            key = None
            if opening == "{":
                key = str(self._value()[0])
                self._expect(":")
            members = self._member(kind, depth, key)
            # A large wrapper's own strings are its status or its cursor.
            yield from members if key is None or kind != TOP else (m for m in members if m[0] or type(m[1]) is not str)
            if self._peek() != closing:
                self._expect(",")
        self._at += 1

    def _value(self) -> tuple[Any, int]:
        self._peek()
        while True:
            try:
                value, end = LENIENT.raw_decode(self._text, self._at)
                if end < len(self._text) - 32 or not self._read_more():  # a number may go on in the next block
                    break
            except json.JSONDecodeError as error:
                cut = error.pos > len(self._text) - 32 or error.msg.startswith("Unterminated")
                if cut and len(self._text) - self._at > MAX_ROW_SIZE:
                    return _TOO_LARGE, 0
                if not cut or not self._read_more():
                    self._at = error.pos
                    raise self._error(error.msg.removesuffix(" at").lower()) from None
            except RecursionError:
                raise self._error(f"nested over {MAX_NESTING} deep") from None
            except ValueError:
                raise self._error("a number has thousands of digits") from None
        written = self._text[self._at : end]
        if is_undecoded(written):
            raise self._error("bytes of another encoding; name it with --encoding")
        self._at = end
        return without_surrogates(value, written), len(written)

    def _peek(self) -> str:
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _expect(self, mark: str) -> None:
        if (found := self._peek()) != mark:
            raise self._error(f"expecting {mark!r}" if found else "the file is cut short")
        self._at += 1

    def _read_more(self) -> bool:
        """Doubles what is waiting, so that trying a large value again and again costs little."""
        pieces, size = [], 0
        while size <= len(self._text) - self._at and (block := next(self._blocks, None)) is not None:
            pieces.append(block)
            size += len(block)
        if size:
            self._lines_before += self._text.count("\n", 0, self._at)
            self._text, self._at = "".join([self._text[self._at :], *pieces]), 0
        return size > 0

    def _error(self, cause: str) -> WhiskError:
        line = self._lines_before + self._text.count("\n", 0, self._at) + 1
        near = self._text[max(0, self._at - 20) : self._at + 20].strip()
        return WhiskError(f"{self._name}, line {line}: cannot be read as JSON: {cause}, near {near!r}")
