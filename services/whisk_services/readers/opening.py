"""From what a user names (files, folders, a pipe, an archive) to decompressed sources."""

import importlib
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath
from typing import IO

from whisk_schemas.errors import WhiskError
from whisk_services.readers.limits import BLOCK_BYTES, MAX_ARCHIVE_DEPTH, MAX_EXPANSION, check_expansion
from whisk_services.readers.source import Source

Progress = Callable[[int], None]
_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_COMPRESSIONS = {
    (b"\x1f\x8b",): "gzip",
    tuple(b"BZh%d%s" % (level, mark) for level in range(1, 10) for mark in (b"1AY&SY", b"\x17rE8P\x90")): "bz2",
    (b"\xfd7zXZ\0",): "lzma",
    (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"): _ZSTD,
}
_CODE_SUFFIXES = (".css", ".js", ".svg", ".py", ".ipynb", ".r", ".sh", ".ini", ".toml", ".yaml", ".yml")
# What exports keep beside their messages.
_SIDE_FILES = frozenset(
    f"{name}.json" for name in ("users", "channels", "groups", "dms", "mpims", "integration_logs", "canvases")
)


def files_in(folder: Path) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(folder, onerror=_refuse):
        folders[:] = [name for name in folders if is_content(PurePath(name))]
        found += [Path(parent, name) for name in names if is_content(PurePath(name))]
    return sorted(path for path in found if path.is_file())


def _refuse(error: OSError) -> None:
    raise WhiskError(f"{error.filename}: {error.strerror}") from error


def is_content(path: PurePath) -> bool:
    """False for what systems, editors and exporters leave among the files that matter."""
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)
    about = path.stem.lower() in ("readme", "license", "licence", "_success") or path.name in _SIDE_FILES
    code = path.suffix.lower() in _CODE_SUFFIXES and not path.name.startswith("tweet")
    return not (hidden or about or code)


def file_blocks(file: IO[bytes], *, live: bool = False, progress: Progress | None = None) -> Iterator[bytes]:
    read = getattr(file, "read1", file.read) if live else file.read
    while block := read(BLOCK_BYTES):
        if progress:
            progress(len(block))
        yield block


def input_blocks(*, live: bool, progress: Progress | None) -> Iterator[bytes]:
    # Not sys.stdin.buffer: Python aborts at exit if another thread is waiting in that.
    with open(sys.stdin.fileno(), "rb", closefd=False) as file:
        yield from file_blocks(file, live=live, progress=progress)


def path_blocks(path: Path, *, live: bool, progress: Progress | None) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            yield from file_blocks(file, live=live, progress=progress)
    except OSError as error:
        raise WhiskError(f"{path}: {error.strerror or error}") from error


class Expansion:
    """How much has come out of one input, through however many layers of compression."""

    def __init__(self, name: str):
        self._name = name
        self._compressed = self._decompressed = 0

    def took(self, size: int) -> None:
        self._compressed += size

    def checked(self, blocks: Iterator[bytes], consumed: Callable[[], int] | None = None) -> Iterator[bytes]:
        """Blocks are held back while the rate is past the limit, so that a refusal comes before any work on them."""
        held = []
        own = 0
        for block in blocks:
            held.append(block)
            own += len(block)
            self._decompressed += len(block)
            rates = [(self._compressed, self._decompressed), (consumed() if consumed else own, own)]
            for compressed, decompressed in rates:
                check_expansion(self._name, compressed, decompressed)
            if all(decompressed <= compressed * MAX_EXPANSION for compressed, decompressed in rates):
                yield from held
                held = []
        yield from held


def decompressed(source: Source, expansion: Expansion, *, live: bool) -> Source:
    for _ in range(MAX_ARCHIVE_DEPTH + 1):
        module = next((module for marks, module in _COMPRESSIONS.items() if source.head.startswith(marks)), None)
        if module is None:
            return source
        source = Source(source.name, _decompress(source, module, expansion, live), source.encoding)
    raise WhiskError(f"{source.name}: compressed more than {MAX_ARCHIVE_DEPTH} times over")


def _decompress(source: Source, module: str, expansion: Expansion, live: bool) -> Iterator[bytes]:
    library = importlib.import_module(module)
    # Reddit's dumps are written with the longest window that zstd has.
    options = {"options": {library.DecompressionParameter.window_log_max: 31}} if module == _ZSTD else {}
    damage = (getattr(library, name, zlib.error) for name in ("LZMAError", "ZstdError", "error"))
    try:
        with source.file() as packed, library.open(packed, "rb", **options) as file:
            yield from expansion.checked(file_blocks(file, live=live), packed.tell)
    except (OSError, EOFError, *damage) as error:
        raise WhiskError(f"{source.name}: damaged or cut short ({error})") from error


def archive_members(source: Source, kind: str, expansion: Expansion) -> Iterator[Source]:
    import tarfile
    import zipfile

    def member(name: str, file: IO[bytes]) -> Source:
        return Source(f"{source.name}/{name}", explained(expansion.checked(file_blocks(file))), source.encoding)

    def explained(items: Iterator) -> Iterator:
        try:
            yield from items
        except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
            raise WhiskError(f"{source.name}: cannot be unpacked ({error})") from error

    def zip_members() -> Iterator[Source]:
        with source.seekable_file() as file, zipfile.ZipFile(file) as archive:
            expansion.took(source.path.stat().st_size if source.path else 0)
            for name in sorted(set(archive.namelist())):
                if not name.endswith("/") and is_content(PurePath(name)):
                    entry = archive.getinfo(name)
                    check_expansion(source.name, entry.compress_size, entry.file_size)
                    with archive.open(name) as content:
                        yield member(name, content)

    def tar_members() -> Iterator[Source]:
        with tarfile.open(fileobj=source.file(), mode="r|") as archive:
            for entry in archive:
                if entry.isfile() and is_content(PurePath(entry.name)) and (content := archive.extractfile(entry)):
                    yield member(entry.name, content)

    return explained(zip_members() if kind == "zip" else tar_members())
