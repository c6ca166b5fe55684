"""One input, as bytes or as text, a block at a time."""

import codecs
import io
import logging
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

from whisk_schemas.errors import WhiskError
from whisk_services.readers.limits import BLOCK_BYTES, MAX_ROW_SIZE

log = logging.getLogger(__name__)

# Those that people still save in. With EBCDIC and DOS code pages on offer, short files are often misjudged.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "koi8-r"),
    *("cp932", "euc-jp", "cp949", "gb18030", "big5"),
)
_HEAD_BYTES = 65536
_ENCODING_SAMPLE_BYTES = 8192
OVERLONG_LINE = "\udc80\0\n"  # stands in for a line past the limit; no decoding gives it


class Source:
    """`head` can be looked at freely; the content can be read once, in any one form."""

    def __init__(self, name: str, blocks: Iterable[bytes], encoding: str | None = None, path: Path | None = None):
        self.name = name
        self.encoding = encoding
        self.path = path  # set when these bytes lie on disk as they are
        self.progress: Callable[[int], None] | None = None  # for readers that go to `path` themselves
        self._blocks = iter(blocks)
        self.head = next(self._blocks, b"")

    def blocks(self) -> Iterator[bytes]:
        return chain([self.head], self._blocks)

    def has_whole_line(self) -> bool:
        return len(self.head) >= _HEAD_BYTES or b"\n" in self.head.lstrip()

    def look_further(self) -> bool:
        """Lengthen the head by a block, if there is one."""
        block = next(self._blocks, b"")
        self.head += block
        return bool(block)

    def file(self) -> io.BufferedReader:
        return io.BufferedReader(_BlockFile(self.blocks()), BLOCK_BYTES)

    @contextmanager
    def seekable_file(self) -> Iterator[IO[bytes]]:
        with self.path.open("rb") if self.path else tempfile.TemporaryFile() as file:
            if not self.path:
                file.writelines(self.blocks())
                file.seek(0)
            yield file

    def report_share(self, share: float) -> None:
        if self.path and self.progress:
            self.progress(int(share * max(0, self.path.stat().st_size - len(self.head))))

    def head_text(self) -> str:
        return next(self._decode([self.head[:_HEAD_BYTES]]))

    def text_blocks(self) -> Iterator[str]:
        """Bytes that the encoding lacks come out as lone surrogates: see `is_undecoded`."""
        return self._decode(self.blocks())

    def line_blocks(self) -> Iterator[list[str]]:
        """The whole lines that have arrived, with their ends, which may be LF, CRLF or CR."""
        rest, skipping = "", False
        for block in self.text_blocks():
            if rest.endswith("\r"):  # its line feed may be in this block
                rest, block = rest[:-1], "\r" + block
            lines = io.StringIO(block, newline="").readlines()
            if not lines:
                continue
            whole = lines[-1].endswith("\n")
            lines[0] = rest + lines[0]
            skipping = skipping or len(lines[0]) > MAX_ROW_SIZE
            rest = "" if whole else lines.pop()
            if skipping and lines:
                lines[0], skipping = OVERLONG_LINE, False
            elif skipping:
                rest = ""
            if lines:
                yield lines
        if rest or skipping:
            yield [OVERLONG_LINE if skipping else rest]

    def _decode(self, blocks: Iterable[bytes]) -> Iterator[str]:
        decoder = None
        for block in blocks:
            # ASCII says nothing about the encoding, so the question waits for the first block that does.
            if not self.encoding and block.isascii() and b"\0" not in block[:2]:
                yield block.decode("ascii")
                continue
            if not self.encoding:
                self.encoding = _encoding_of(block)
                if not self.encoding.startswith("utf"):
                    log.info("%s: not UTF-8, so read as %s; --encoding names another", self.name, self.encoding)
            try:
                if decoder is None:
                    decoder = codecs.getincrementaldecoder(self.encoding)("surrogateescape")
                    yield decoder.decode(block).removeprefix("\ufeff")
                else:
                    yield decoder.decode(block)
            except UnicodeError as error:
                raise WhiskError(f"{self.name}: not {self.encoding} text; name its encoding with --encoding") from error
        if decoder and decoder.getstate()[0]:
            yield "\udc80"


def _encoding_of(block: bytes) -> str:
    import chardet

    first = re.search(rb"[\0\x80-\xff]", block)
    start = max(0, first.start() - 256) // 4 * 4 if first else 0
    sample = block[start : start + _ENCODING_SAMPLE_BYTES]
    return chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)["encoding"] or "utf-8"


def is_undecoded(text: str) -> bool:
    try:
        text.isascii() or text.encode()
    except UnicodeEncodeError:
        return True
    return False


class _BlockFile(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]):
        self._blocks = blocks
        self._rest = memoryview(b"")
        self._position = 0

    def tell(self) -> int:
        return self._position

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        self._position += size
        return size
