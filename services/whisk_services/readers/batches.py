"""Texts in batches of a size that later stages handle well."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from whisk_schemas.inputs import Rejection, Text, Texts
from whisk_services.readers.limits import BATCH_CHARACTERS, BATCH_TEXTS, BLOCK_BYTES
from whisk_services.readers.options import ReadOptions


def even_batches(stream: str, texts: list[Text]) -> Iterator[Texts]:
    """Of about the usual size, with no small one left over."""
    size = math.ceil(len(texts) / max(1, round(len(texts) / BATCH_TEXTS))) or 1
    return (Texts(stream, texts[start : start + size]) for start in range(0, len(texts), size))


def in_chunks(items: Iterable[Any], size_of: Callable[[Any], int]) -> Iterator[list[Any]]:
    """Runs of items, each small enough for a batch."""
    chunk, size = [], 0
    for item in items:
        chunk.append(item)
        size += size_of(item)
        if len(chunk) >= BATCH_TEXTS or size >= BLOCK_BYTES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def in_batches(items: Iterable[Text | Rejection], options: ReadOptions) -> Iterator[Texts]:
    for chunk in in_chunks(items, lambda item: len(item.text) if isinstance(item, Text) else 0):
        texts = [item for item in chunk if isinstance(item, Text)]
        yield Texts(options.fallback_stream, texts, [item for item in chunk if isinstance(item, Rejection)])


def gathered(batches: Iterable[Texts]) -> Iterator[Texts]:
    """Join small batches, such as those of many small files or of interleaved streams. Each stream keeps its order."""
    waiting: dict[str, Texts] = {}
    count = size = 0
    for batch in batches:
        joined = waiting.setdefault(batch.stream, Texts(batch.stream, [], []))
        joined.texts.extend(batch.texts)
        joined.rejected.extend(batch.rejected)
        count += len(batch.texts) + len(batch.rejected)
        size += _characters(batch.texts)
        if count >= 0.75 * BATCH_TEXTS or size >= BATCH_CHARACTERS:
            yield from waiting.values()
            waiting, count, size = {}, 0, 0
    yield from waiting.values()


def _characters(texts: list[Text]) -> int:
    """From a sample, where there are many: they came from one block, so their size is bounded anyway."""
    step = len(texts) // 256 + 1
    return step * sum([len(text.text) for text in texts[::step]])
