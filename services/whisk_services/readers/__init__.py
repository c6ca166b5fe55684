"""Files, folders, pipes and request bodies as batches of texts."""

import io
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import IO, Any

from whisk_schemas.inputs import Texts
from whisk_services.readers import json_lines, opening
from whisk_services.readers.batches import gathered
from whisk_services.readers.objects import NativeReader
from whisk_services.readers.opening import Progress
from whisk_services.readers.options import ReadOptions
from whisk_services.readers.reading import Reading

__all__ = ["ReadOptions", "read", "read_json_lines", "read_mappings", "read_upload"]


def read(
    sources: Sequence[str], options: ReadOptions, *, live: bool = False, progress: Progress | None = None
) -> Iterator[Texts]:
    """Read files, folders and `-`, the standard input.

    `live` gives what has arrived without waiting for a full batch.
    `progress` is given the size of each block read. Bad rows are in the batches; a bad file raises WhiskError.
    """
    return Reading(options, live, progress).named(sources)


def read_upload(file: IO[bytes], name: str, options: ReadOptions) -> Iterator[Texts]:
    return gathered(Reading(options).input(name, partial(opening.file_blocks, file)))


def read_json_lines(data: bytes, options: ReadOptions, source: str) -> list[Texts]:
    """Native JSON lines. Nothing is guessed, so the result does not depend on which rows are sent together."""
    return list(json_lines.read_native(opening.file_blocks(io.BytesIO(data)), source, options))


def read_mappings(rows: Sequence[Any], options: ReadOptions, where: Callable[[int], str]) -> list[Texts]:
    """Decoded native objects. `where` names the place of a bad one, from its index."""
    return list(NativeReader("input", options, guess=False).batches(rows, where))
