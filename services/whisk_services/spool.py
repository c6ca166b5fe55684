"""The texts of a run, kept in a temporary file for the outputs that need them whole."""

import mmap
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np

from whisk_core.kept import Batch
from whisk_schemas import wire
from whisk_schemas.inputs import Text
from whisk_services.packed_texts import PackedTexts


class Spool:
    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - it has no name, and ends with the process
        self._places: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._texts = 0
        self._removed: dict[str, list[np.ndarray]] = defaultdict(list)
        self._removed_texts = 0

    def add(self, stream: str, batch: Batch) -> None:
        seqs, texts = batch
        data = wire.encode((seqs, msgspec.Raw(texts.packed) if isinstance(texts, PackedTexts) else texts))
        self._places[stream].append((self._file.seek(0, 2), self._file.write(data)))
        self._file.flush()
        self._texts += len(seqs)

    def batches(self, stream: str) -> Iterator[Batch]:
        for start, size in self._places[stream]:
            # Not seek and read, since forked processes share the file's position.
            with mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                data = content[start : start + size]
            yield wire.decode(data, tuple[Any, list[Text]])

    def without(self, stream: str, removed: np.ndarray) -> "Spool":
        """This spool, or a new one once most of it has expired, so that a window keeps the file's size flat."""
        if len(removed):
            self._removed[stream].append(removed)
            self._removed_texts += len(removed)
        if self._removed_texts * 2 <= self._texts:
            return self
        fresh = Spool()
        for name in self._places:
            gone = np.concatenate([[-1], *self._removed[name]])
            for seqs, texts in self.batches(name):
                if len(kept := np.flatnonzero(~np.isin(seqs, gone))):
                    fresh.add(name, (seqs[kept], [texts[i] for i in kept]))
        self._file.close()
        return fresh
