"""Blocks of UTF-8, cut at the ends of lines, which may be LF, CRLF or CR."""

import re
from collections.abc import Iterable, Iterator

from whisk_services.readers.limits import MAX_ROW_SIZE

OVERLONG_LINE = "\udc80\0\n"  # stands in for a line past the limit
_LINE_END = re.compile(rb"\r\n?|\n")


def whole_lines(blocks: Iterable[bytes]) -> Iterator[bytes | None]:
    """Runs of whole lines, and None for a line past the limit."""
    rest: list[bytes] = []
    size, held = 0, b""
    for block in blocks:
        block = held + block
        block, held = (block[:-1], b"\r") if block.endswith(b"\r") else (block, b"")  # a line feed may follow
        end = block.rfind(b"\n") + 1 or block.rfind(b"\r") + 1
        if end:
            start, first_end = 0, next(_LINE_END.finditer(block))
            if size + first_end.start() > MAX_ROW_SIZE:
                yield None
                rest, start = [], first_end.end()
            yield b"".join([*rest, memoryview(block)[start:end]])
            rest, size = [], 0
        size += len(block) - end
        rest = [*rest, block[end:]] if size <= MAX_ROW_SIZE else []
    if size or held:
        yield b"".join([*rest, held]) if size <= MAX_ROW_SIZE else None


def line_blocks(blocks: Iterable[bytes]) -> Iterator[tuple[list[str], bool]]:
    """The whole lines that have arrived, with their ends, and whether any is undecoded or overlong."""
    for run in whole_lines(blocks):
        if run is None:
            yield [OVERLONG_LINE], True
            continue
        # Line by line, since one emoji would make a whole block take four bytes a character.
        lines = run.splitlines(keepends=True)
        try:
            yield list(map(bytes.decode, lines)), False
        except UnicodeDecodeError:
            yield [line.decode(errors="surrogateescape") for line in lines], True
