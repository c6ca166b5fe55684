"""whisk from Python: `summarize` for texts at hand, and `Whisk` for texts that keep coming."""

import os
import warnings
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np

from whisk_core.ahead import ahead
from whisk_core.blas import one_blas_thread
from whisk_core.engine import Engine
from whisk_core.kept import Batch, full_summaries, kept_texts
from whisk_core.preprocess import preprocess
from whisk_core.rows import as_texts
from whisk_schemas import wire
from whisk_schemas.errors import FormatError, NotFoundError
from whisk_schemas.inputs import DEFAULT_STREAM, Rejection, Remove, Steer, Text, Texts, Tick
from whisk_schemas.settings import Settings, make_settings
from whisk_schemas.summary import Event, Quote, Summary

_BATCH = 8192


class SavedStream(wire.Record):
    settings: Settings
    pieces: dict[str, bytes]
    seqs: Any
    texts: list[Text]


class Whisk:
    """One stream of texts and its themes. Keywords are the command's settings, such as `themes=10`."""

    settings: Settings
    events: list[Event]
    _engine: Engine

    def __init__(self, **settings: Any) -> None:
        self._start(make_settings(**settings), {}, [])
        self._engine.apply(Texts(DEFAULT_STREAM, []))

    @one_blas_thread
    def add(self, texts: Any, ids: Iterable[Any] | None = None, *, update: bool = True) -> Self:
        """Add one text or many: strings, mappings with a `text`, a data frame column or a data frame.

        With `update=False`, themes wait for `update()`, and the result does not depend on how texts were batched.
        """
        rejections: list[Rejection] = []
        batches = _batches(as_texts(texts, ids), rejections)
        # The caller's iterator is read here, in the caller's thread, and in full before anything changes.
        for prepared in filter(None, ahead(partial(preprocess, settings=self.settings), list(batches))):
            receipt = self._engine.apply(prepared).receipt
            assert receipt is not None
            self._batches.append((receipt.seqs, prepared.batch.texts))
        if rejections:
            warnings.warn(f"whisk rejected {len(rejections):,} of the texts; {rejections[0].detail}", stacklevel=2)
        return self.update() if update else self

    def remove(self, ids: Any, *, update: bool = True) -> Self:
        """Take texts out of counts, quotes, labels and what is saved. Unknown ids are ignored."""
        names = [str(each) for each in ([ids] if isinstance(ids, str | int) else ids)]
        self._forget(self._engine.apply(Remove(DEFAULT_STREAM, names)).removed)
        return self.update() if update else self

    @one_blas_thread
    def update(self) -> Self:
        """Bring themes and quotes up to date. `events` then says what changed."""
        outcome = self._engine.apply(Tick(DEFAULT_STREAM))
        self._forget(outcome.removed)
        self.events = outcome.events
        return self

    @one_blas_thread
    def summary(self, query: str | None = None) -> Summary:
        """Counts, themes and quotes as of the last update. With a query, the overall quotes answer it."""
        return full_summaries(self._engine, DEFAULT_STREAM, lambda: self._batches, [query] if query else [])[0]

    def assignments(self) -> dict[str, int | None]:
        """Each text's theme by its id, in order of arrival."""
        assigned = self._engine.clusterer.assignments(DEFAULT_STREAM)
        ids = self._engine.clusterer.ids(DEFAULT_STREAM, assigned.seqs)
        return {
            text_id: theme if theme >= 0 else None for text_id, theme in zip(ids, assigned.themes.tolist(), strict=True)
        }

    def texts(self, theme: int | None = None) -> list[Text]:
        """The whole texts of a theme, or all of them."""
        clusterer = self._engine.clusterer
        pairs = kept_texts(clusterer, clusterer.assignments(DEFAULT_STREAM), self._batches)
        return [excerpt.source for excerpt, own in pairs if theme is None or own == theme]

    def rename(self, theme: int, label: str | None) -> Self:
        return self._steer(Steer(DEFAULT_STREAM, "rename", theme, label=label))

    def merge(self, theme: int, into: int) -> Self:
        return self._steer(Steer(DEFAULT_STREAM, "merge", theme, into=into))

    def hide(self, theme: int, hidden: bool = True) -> Self:
        return self._steer(Steer(DEFAULT_STREAM, "hide" if hidden else "show", theme))

    def pin(self, quote: Quote, pinned: bool = True) -> Self:
        return self._judge("pin" if pinned else "unpin", quote)

    def reject(self, quote: Quote) -> Self:
        return self._judge("reject", quote)

    def to_bytes(self) -> bytes:
        """Everything, texts included, as versioned plain data."""
        for (_, key), piece in self._engine.changed_pieces().items():
            if piece is None:
                self._pieces.pop(key, None)
            else:
                self._pieces[key] = piece
        seqs, texts = self._joined()
        return wire.encode(SavedStream(self.settings, dict(sorted(self._pieces.items())), seqs, texts))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        saved, model = wire.decode(data, SavedStream), cls.__new__(cls)
        model._start(saved.settings, saved.pieces, [(saved.seqs, saved.texts)])
        return model

    def save(self, path: str | os.PathLike[str]) -> None:
        """A crash while saving leaves the earlier file whole."""
        draft = Path(f"{os.fspath(path)}.{os.getpid()}.partial")
        try:
            with draft.open("wb") as file:
                file.write(self.to_bytes())
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            return cls.from_bytes(Path(path).read_bytes())
        except FormatError as error:
            raise FormatError(f"{os.fspath(path)}: {error}") from error

    def __reduce__(self) -> tuple[Any, tuple[bytes]]:
        return self.from_bytes, (self.to_bytes(),)

    def _start(self, settings: Settings, pieces: dict[str, bytes], batches: list[Batch]) -> None:
        self.settings = settings
        self.events = []
        self._engine = Engine(settings, {(DEFAULT_STREAM, key): piece for key, piece in pieces.items()})
        self._pieces, self._batches = pieces, batches

    def _joined(self) -> Batch:
        seqs = np.concatenate([np.zeros(0, np.int64), *(seqs for seqs, _ in self._batches)])
        return _only([text for _, texts in self._batches for text in texts], seqs, seqs >= 0)

    def _forget(self, removed: np.ndarray) -> None:
        if len(removed):
            seqs, texts = self._joined()
            self._batches = [_only(texts, seqs, ~np.isin(seqs, removed))]

    def _judge(self, action: Any, quote: Quote) -> Self:
        if quote.theme is None:
            raise NotFoundError("that quote is in no theme")
        return self._steer(Steer(DEFAULT_STREAM, action, quote.theme, quote=quote))

    def _steer(self, steer: Steer) -> Self:
        self._engine.apply(steer)
        return self.update()


def summarize(texts: Any, ids: Iterable[Any] | None = None, *, query: str | None = None, **settings: Any) -> Summary:
    """The themes of a list of strings or a data frame column. Without `ids`, texts are numbered from 1."""
    return Whisk(**settings).add(texts, ids).summary(query)


def _only(texts: list[Text], seqs: np.ndarray, kept: np.ndarray) -> Batch:
    return seqs[kept], [texts[i] for i in np.flatnonzero(kept).tolist()]


def _batches(rows: Iterator[Text | Rejection], rejections: list[Rejection]) -> Iterator[Texts]:
    while batch := list(islice(rows, _BATCH)):
        rejected = [row for row in batch if isinstance(row, Rejection)]
        rejections += rejected
        yield Texts(DEFAULT_STREAM, [row for row in batch if isinstance(row, Text)], rejected)
