"""JSON lines: a block at a time, and line by line only in a block that needs it."""

import codecs
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Annotated, Any

import msgspec
import numpy as np

from whisk_schemas.inputs import Rejection, Text, Texts
from whisk_services.readers.batches import even_batches
from whisk_services.readers.column_names import ROLES, text_rank
from whisk_services.readers.limits import BAD_ENCODING, MALFORMED, MAX_NESTING, MAX_ROW_SIZE, TOO_LONG
from whisk_services.readers.lines import whole_lines
from whisk_services.readers.nested import NestedReader
from whisk_services.readers.objects import NativeReader, columns_of
from whisk_services.readers.options import ReadOptions
from whisk_services.readers.source import Source
from whisk_services.readers.values import kinds

_Name = Annotated[str, msgspec.Meta(min_length=1)]


class _PlainText(Text, forbid_unknown_fields=True):
    """A row that needs no conversion. Most large files have no others, and are read in half the time."""

    id: _Name | None = None
    author: _Name | None = None
    time: None = None
    score: None = None
    parent: _Name | None = None
    meta: None = None


_PLAIN_DECODER = msgspec.json.Decoder(_PlainText)
_DECODER = msgspec.json.Decoder()
LENIENT = json.JSONDecoder(strict=False)  # also takes NaN, raw tabs and halves of surrogate pairs
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")

Chunk = tuple[list[Any], Callable[[int], str], list[Rejection]]  # values, where each was, and the lines without one


def read(source: Source, options: ReadOptions) -> Iterator[Texts]:
    blocks = source.blocks()
    if source.encoding or b"\0" in source.head[:4]:
        blocks = source.utf8_blocks()
    native = NativeReader(source.name, options, guess=True)
    reader: NativeReader | NestedReader | None = None
    as_named = not (options.text_columns or options.markup or any(map(options.column_for, ROLES)))

    for block, lines in _numbered(blocks):
        if as_named and native.rows.last_stream == options.fallback_stream and (texts := _plain_texts(block)):
            yield from even_batches(options.fallback_stream, texts)
            continue
        rows, where, rejected = _decode(source.name, block, lines)
        if reader is None and not _is_unclear(rows, options):
            reader = native if _is_native(rows, options) else NestedReader(source.name, options)
        yield from (reader or native).batches(rows, where, rejected)


def read_native(blocks: Iterable[bytes], name: str, options: ReadOptions) -> Iterator[Texts]:
    reader = NativeReader(name, options, guess=False)
    for block, lines in _numbered(blocks):
        yield from reader.batches(*_decode(name, block, lines))


def _plain_texts(block: bytes | None) -> list[Any]:
    try:
        return _PLAIN_DECODER.decode_lines(block or b"")
    except (ValueError, RecursionError):
        return []


def _is_native(rows: list[Any], options: ReadOptions) -> bool:
    name = options.text_columns[0] if options.text_columns else "text"
    return any(isinstance(row, dict) and name in row and "full_text" not in row for row in rows[:100])


def _is_unclear(rows: list[Any], options: ReadOptions) -> bool:
    """A stray first line on a live pipe must not settle how the rest is read."""
    if len(rows) > 2 or (rows and options.text_columns):
        return False
    objects = [row for row in rows if isinstance(row, dict)]
    columns = columns_of(objects) if objects else {}
    return not any(text_rank(name) is not None or list in kinds(column) for name, column in columns.items())


def _place(name: str, lines: Sequence[int]) -> Callable[[int], str]:
    return lambda index: f"{name}, line {lines[index]}"


def _numbered(blocks: Iterable[bytes]) -> Iterator[tuple[bytes | None, range]]:
    line = 1
    for block in whole_lines(blocks):
        count = 1 if block is None else _line_feeds(block) or block.count(b"\r") or 1
        yield block, range(line, line + count)
        line += count


def _line_feeds(block: bytes) -> int:
    """Four times as fast as `bytes.count`, and other threads run meanwhile."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))


def _decode(name: str, block: bytes | None, lines: range) -> Chunk:
    if block is None:
        return [], _place(name, []), [Rejection(TOO_LONG, f"{name}, line {lines[0]}: over {MAX_ROW_SIZE >> 20} MB")]
    with suppress(ValueError, RecursionError):
        rows = _DECODER.decode_lines(block)
        if len(rows) == len(lines) or not rows:
            return rows, _place(name, lines), []
    return _line_by_line(name, block.splitlines(), lines[0])


def _line_by_line(name: str, lines: list[bytes], first: int) -> Chunk:
    rows, numbers, rejected = [], [], []
    for number, line in enumerate(lines, first):
        try:
            found = _DECODER.decode_lines(line)
        except (ValueError, RecursionError):
            lenient = _decode_leniently(line)
            if isinstance(lenient, Rejection):
                rejected.append(Rejection(lenient.reason, f"{name}, line {number}: {lenient.detail}"))
                continue
            found = lenient
        rows += found
        numbers += [number] * len(found)
    return rows, _place(name, numbers), rejected


def _decode_leniently(line: bytes) -> list[Any] | Rejection:
    try:
        text = line.removeprefix(codecs.BOM_UTF8).decode().strip().strip("\x1a\x1e").removesuffix(",")
        return [without_surrogates(LENIENT.decode(text), text)] if text else []
    except UnicodeDecodeError as error:
        return Rejection(BAD_ENCODING, f"byte {error.start + 1} is not UTF-8; name the encoding with --encoding")
    except json.JSONDecodeError as error:
        return Rejection(MALFORMED, f"not JSON ({error.msg.removesuffix(' at')} at column {error.colno})")
    except RecursionError:
        return Rejection(MALFORMED, f"nested over {MAX_NESTING} deep")
    except ValueError:
        return Rejection(MALFORMED, "a number has thousands of digits")


def without_surrogates(value: Any, written: str) -> Any:
    """Half an emoji, as left by software that cuts text, becomes one U+FFFD, so that offsets still hold."""
    if not _SURROGATE.search(written):
        return value
    text, found = re.subn("[\ud800-\udfff]", "\ufffd", json.dumps(value, ensure_ascii=False))
    return json.loads(text) if found else value
