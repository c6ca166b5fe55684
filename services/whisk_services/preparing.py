"""A whole input as prepared batches, made while the clusterer works on the earlier ones.

Decoding, walking and freeing each text's Python objects holds the interpreter lock for half of a run, so a large input
is read in a second process.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from whisk_core.ahead import ahead
from whisk_core.preprocess import prepare, preprocess
from whisk_schemas.inputs import DEFAULT_STREAM, Texts
from whisk_schemas.settings import Settings
from whisk_schemas.stages import Prepared
from whisk_schemas.stamps import Stamps
from whisk_services.forked import can_fork, forked
from whisk_services.packed_texts import PackedTexts
from whisk_services.readers import ReadOptions, read

_WORTH_A_PROCESS = 8 << 20  # bytes


@contextmanager
def prepared_batches(
    files: Sequence[str], options: ReadOptions, settings: Settings, progress: Callable[[int], None]
) -> Iterator[Iterator[Prepared]]:
    """`progress` is told of the bytes read."""
    if not can_fork() or _is_small(files):
        yield filter(None, ahead(partial(preprocess, settings=settings), read(files, options, progress=progress)))
        return
    with forked(_pack(files, options, settings)) as packed:
        prepare(Texts(DEFAULT_STREAM, []))  # while there is nothing else to do, load what the first tick will need
        yield filter(None, ahead(partial(_unpack, progress=progress), packed))


def _is_small(files: Sequence[str]) -> bool:
    paths = list(map(Path, files))
    return all(map(Path.is_file, paths)) and sum(path.stat().st_size for path in paths) < _WORTH_A_PROCESS


def _pack(files: Sequence[str], options: ReadOptions, settings: Settings) -> Iterator[tuple[Prepared, Stamps, int]]:
    logging.getLogger("whisk_core.jit").disabled = True  # the parent tells of compiling
    sizes: list[int] = []
    for batch in read(files, options, progress=sizes.append):
        prepared: Any = preprocess(batch, settings)
        stamps, prepared.batch.texts = prepared.stamps, PackedTexts(prepared.batch.texts)
        yield prepared, stamps, sum(sizes)
        sizes.clear()


def _unpack(message: tuple[Prepared, Stamps, int], progress: Callable[[int], None]) -> Prepared:
    prepared, stamps, size = message
    prepared.stamps = stamps
    progress(size)
    return prepared
