"""The engine and the store, changed together or not at all."""

import time
from collections.abc import Iterable, Sequence

import numpy as np

from whisk_core.cluster.clusterer import Outcome
from whisk_core.engine import Engine
from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Drop, Remove, Steer, Tick
from whisk_schemas.settings import Settings
from whisk_schemas.stages import Prepared
from whisk_services import metrics
from whisk_services.server.backend import Added
from whisk_services.store import Store, Transaction

Change = Prepared | Remove | Drop | Steer
Answer = Added | WhiskError


class Journal:
    """Used by one thread. The order of a commit is written here and nowhere else."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._engine: Engine | None = self._restore()

    def _restore(self) -> Engine:
        with self._store.read() as reader:
            pieces = reader.pieces()
        return Engine(self._settings, pieces)

    @property
    def engine(self) -> Engine:
        if self._engine is None:
            self._engine = self._restore()
        return self._engine

    def commit(self, requests: Sequence[Sequence[Change]], ticks: Iterable[str]) -> tuple[list[Answer], list[str]]:
        """Apply requests and then ticks, storing texts, outputs and state in one transaction.

        Gives each request's answer and the streams that were ticked. If it raises, the store is as it was, and the
        engine, which has run ahead, is thrown away.
        """
        engine = self.engine
        try:
            with self._store.write() as transaction:
                urgent: dict[str, None] = {}
                answers = [self._apply(transaction, request, urgent) for request in requests]
                ticked = [self._tick(transaction, stream) for stream in urgent]
                ticked += [self._tick(transaction, stream) for stream in ticks if stream not in urgent]
                transaction.put_pieces(engine.changed_pieces())
        except BaseException:
            self._engine = None
            raise
        return answers, ticked

    def _apply(self, transaction: Transaction, request: Sequence[Change], urgent: dict[str, None]) -> Answer:
        """A person's decision, and a stream's first texts, are shown by the time they are answered."""
        added = Added(ids=[])
        for change in request:
            try:
                with metrics.STAGE_SECONDS.labels("clusterer").time():
                    outcome = self.engine.apply(change)
            except WhiskError as refusal:
                if isinstance(change, Steer):  # Refused steering has changed nothing.
                    return refusal
                raise
            stream = outcome.stream
            if isinstance(change, Drop):
                transaction.drop_stream(stream)
                urgent.pop(stream, None)
                continue
            transaction.remove_texts(stream, outcome.removed)
            if len(outcome.removed):
                transaction.erase_traces(stream)
            if isinstance(change, Prepared):
                added.include(self._keep_texts(transaction, change, outcome))
            if not isinstance(change, Prepared) or len(outcome.removed) or transaction.version(stream) is None:
                urgent[stream] = None
        return added

    def _keep_texts(self, transaction: Transaction, prepared: Prepared, outcome: Outcome) -> Added:
        assert outcome.receipt is not None
        batch, seqs = prepared.batch, outcome.receipt.seqs
        new = np.flatnonzero(seqs >= 0).tolist()
        new_ids = self.engine.clusterer.ids(batch.stream, seqs[new])
        transaction.add_texts(batch.stream, seqs[new], new_ids, [batch.texts[place] for place in new])
        ids: list[str | None] = [None] * len(seqs)
        for place, text_id in zip(new, new_ids, strict=True):
            ids[place] = text_id
        added = Added.of(batch)
        added.redelivered, added.ids = len(seqs) - len(new), ids
        return added

    def _tick(self, transaction: Transaction, stream: str) -> str:
        with metrics.STAGE_SECONDS.labels("tick").time():
            outcome = self.engine.apply(Tick(stream, now=time.time()))
            if outcome.assignments is not None:
                transaction.assign(outcome.assignments)
            transaction.remove_texts(stream, outcome.removed)
            transaction.add_events(outcome.events)
            if outcome.themes is not None:
                transaction.put_rejected_quotes(outcome.themes)
                transaction.put_summary(self.engine.summary(stream))
        return stream
