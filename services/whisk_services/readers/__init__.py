"""Files, folders, pipes and request bodies as batches of texts."""

import io
import logging
import queue
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import IO, Any

from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Rejection, Text, Texts
from whisk_services.readers import formats, json_lines, opening
from whisk_services.readers.limits import MAX_ARCHIVE_DEPTH, NothingToReadError
from whisk_services.readers.objects import NativeReader
from whisk_services.readers.opening import Expansion, Progress
from whisk_services.readers.options import ReadOptions
from whisk_services.readers.source import Source

__all__ = ["ReadOptions", "read", "read_json_lines", "read_mappings", "read_upload", "text_from_mapping"]

log = logging.getLogger(__name__)


def read(
    sources: Sequence[str],
    options: ReadOptions,
    *,
    live: bool = False,
    follow: bool = False,
    progress: Progress | None = None,
) -> Iterator[Texts]:
    """Read files, folders and `-`, the standard input.

    `live` gives what has arrived without waiting for a full batch, and `follow` also waits for files to grow.
    `progress` is given the size of each block read. Bad rows are in the batches; a bad file raises WhiskError.
    """
    for name in sources:
        if name != "-" and not Path(name).exists():
            raise WhiskError(f"{name}: no such file or folder")
    readers = [_read_named(name, options, live or follow, follow, progress) for name in sources]
    if follow and len(readers) > 1:
        yield from _interleaved(readers)
    else:
        for reader in readers:
            yield from reader


def read_upload(file: IO[bytes], name: str, options: ReadOptions) -> Iterator[Texts]:
    return _read_input(name, partial(opening.file_blocks, file), options)


def read_json_lines(data: bytes, options: ReadOptions, source: str) -> list[Texts]:
    """Native JSON lines. Nothing is guessed, so the result does not depend on which rows are sent together."""
    return list(json_lines.read_native(opening.file_blocks(io.BytesIO(data)), source, options))


def read_mappings(rows: Sequence[Any], options: ReadOptions, where: Callable[[int], str]) -> list[Texts]:
    """Decoded native objects. `where` names the place of a bad one, from its index."""
    return list(NativeReader("input", options, guess=False).batches(rows, where))


def text_from_mapping(row: Mapping[str, Any], options: ReadOptions) -> tuple[str, Text] | Rejection:
    batch = read_mappings([dict(row) if isinstance(row, Mapping) else row], options, lambda _: "record")[0]
    return (batch.stream, batch.texts[0]) if batch.texts else batch.rejected[0]


def _read_named(
    name: str, options: ReadOptions, live: bool, follow: bool, progress: Progress | None
) -> Iterator[Texts]:
    def read_file(path: Path, follow: bool) -> Iterator[Texts]:
        blocks = partial(opening.path_blocks, path, live=live, follow=follow)
        return _read_input(str(path), blocks, options, live, progress, path if path.is_file() else None)

    if name == "-":
        blocks = partial(opening.file_blocks, sys.stdin.buffer, live=live)
        return _read_input("standard input", blocks, options, live, progress)
    if not Path(name).is_dir():
        return read_file(Path(name), follow)
    if follow:
        raise WhiskError(f"{name}: a folder cannot be followed; name the files in it")
    return _read_members(name, ((str(path), read_file(path, False)) for path in opening.files_in(Path(name))))


def _read_input(
    name: str,
    blocks: Callable[..., Iterator[bytes]],
    options: ReadOptions,
    live: bool = False,
    progress: Progress | None = None,
    path: Path | None = None,
) -> Iterator[Texts]:
    expansion = Expansion(name)

    def took(size: int) -> None:
        expansion.took(size)
        if progress:
            progress(size)

    source = Source(name, blocks(progress=took), options.encoding, path)
    source.progress = progress
    yield from _read_source(source, options, expansion, live, 0)


def _read_source(source: Source, options: ReadOptions, expansion: Expansion, live: bool, depth: int) -> Iterator[Texts]:
    source = opening.decompressed(source, expansion, live=live)
    while live and len(source.head) < 65536 and b"\n" not in source.head.lstrip() and source.look_further():
        pass
    if not source.head:
        return
    kind = formats.binary_format(source)
    if kind not in ("zip", "tar"):
        yield from formats.reader_of(options.input_format or kind or formats.text_format(source, options))(
            source, options
        )
    elif depth == MAX_ARCHIVE_DEPTH:
        raise WhiskError(f"{source.name}: archives are nested more than {MAX_ARCHIVE_DEPTH} deep")
    else:
        members = opening.archive_members(source, kind, expansion)
        readers = ((member.name, _read_source(member, options, expansion, False, depth + 1)) for member in members)
        yield from _read_members(source.name, readers)


def _read_members(name: str, members: Iterable[tuple[str, Iterator[Texts]]]) -> Iterator[Texts]:
    """The files of a folder or archive. Each text says which one it came from."""
    found = False
    for member, batches in members:
        inner = member.removeprefix(str(Path(name))).lstrip("/\\").encode(errors="replace").decode()
        try:
            for batch in batches:
                for text in batch.texts:
                    text.meta = {"file": inner} | (text.meta or {})
                yield batch
            found = True
        except NothingToReadError as error:
            log.warning("Passing over %s", error)
    if not found:
        raise NothingToReadError(f"{name}: holds no file that whisk can read")


def _interleaved(readers: list[Iterator[Texts]]) -> Iterator[Texts]:
    """Batches from inputs that may never end, as they come."""
    arrivals: queue.Queue[Texts | Exception | None] = queue.Queue(maxsize=4)

    def pump(reader: Iterator[Texts]) -> None:
        try:
            for batch in reader:
                arrivals.put(batch)
            arrivals.put(None)
        except Exception as error:
            arrivals.put(error)

    for reader in readers:
        threading.Thread(target=pump, args=(reader,), daemon=True).start()
    for _ in readers:
        while (arrival := arrivals.get()) is not None:
            if isinstance(arrival, Exception):
                raise arrival
            yield arrival
