"""Long passes over a stream's texts."""

from collections.abc import Iterator

import numpy as np

from whisk_schemas.inputs import Text
from whisk_services.store.database import Store
from whisk_services.store.reading import KeptText

BATCH = 2048


class Snapshot:
    """A summary, with the texts and themes behind it.

    Texts are fetched in short transactions, so a pass never holds up a deletion. One deleted meanwhile is skipped.
    """

    def __init__(self, store: Store, stream: str) -> None:
        self._store = store
        self._stream = stream
        with store.read() as reader:
            self.summary = reader.summary(stream)
            self.rejected_quotes = reader.rejected_quotes(stream)
            self.seqs, self.themes = reader.assignments(stream)

    def batches(self, seqs: np.ndarray) -> Iterator[list[KeptText]]:
        for start in range(0, len(seqs), BATCH):
            with self._store.read() as reader:
                texts = reader.texts(self._stream, seqs[start : start + BATCH])
            if texts:
                yield texts

    def __iter__(self) -> Iterator[tuple[int, Text, int]]:
        """Each text's seq, source and theme, oldest first."""
        for texts in self.batches(self.seqs):
            themes = self.themes[np.searchsorted(self.seqs, [kept.seq for kept in texts])]
            for kept, theme in zip(texts, themes.tolist(), strict=True):
                yield kept.seq, kept.source, theme
