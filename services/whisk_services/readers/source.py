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
from whisk_services.readers.limits import BLOCK_BYTES

log = logging.getLogger(__name__)

# Those that people still save in. With EBCDIC and DOS code pages on offer, short files are often misjudged.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "koi8-r"),
    *("cp932", "euc-jp", "cp949", "gb18030", "big5"),
)
_HEAD_BYTES = 65536
_ENCODING_SAMPLE_BYTES = 8192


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
        return next(_decoded(self._in_utf8([self.head[:_HEAD_BYTES]])), "")

    def utf8_blocks(self) -> Iterator[bytes]:
        """Bytes that the encoding lacks come out as invalid UTF-8, and in text as lone surrogates."""
        return self._in_utf8(self.blocks())

    def text_blocks(self) -> Iterator[str]:
        return _decoded(self.utf8_blocks())

    def _in_utf8(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        blocks = iter(blocks)
        # ASCII says nothing about the encoding, so the question waits for the first block that does.
        for block in blocks:
            if self.encoding or not block.isascii() or b"\0" in block[:2]:
                break
            yield block
        else:
            return
        if not self.encoding:
            self.encoding = _encoding_of(block)
            if not self.encoding.startswith("utf"):
                log.info("%s: not UTF-8, so read as %s; --encoding names another", self.name, self.encoding)
        rest = chain([block], blocks)
        recoded = rest if self.encoding in ("utf-8", "utf-8-sig") else self._recoded(rest, self.encoding)
        yield next(recoded, b"").removeprefix(codecs.BOM_UTF8)
        yield from recoded

    def _recoded(self, blocks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
        decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
        try:
            yield from (decoder.decode(block).encode(errors="surrogatepass") for block in blocks)
        except UnicodeError as error:
            raise WhiskError(f"{self.name}: not {encoding} text; name its encoding with --encoding") from error
        if decoder.getstate()[0]:  # the file ends inside a character
            yield b"\x80"


def _decoded(blocks: Iterable[bytes]) -> Iterator[str]:
    return codecs.iterdecode(blocks, "utf-8", "surrogateescape")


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
