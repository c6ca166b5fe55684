"""The cluster stage: any number of streams, their inputs in, and their outputs and changed state out."""

import numpy as np

from whisk_core.cluster.pieces import Changes, Pieces, Shelf, shelves_of
from whisk_core.cluster.stream import Outcome, Stream
from whisk_core.methods import grouping_of
from whisk_schemas.errors import NotFoundError, WhiskError
from whisk_schemas.inputs import Drop, Remove, Steer, Tick
from whisk_schemas.settings import Settings
from whisk_schemas.stages import Assignments, Prepared, Themes

__all__ = ["Clusterer", "Outcome"]


class Clusterer:
    """The same inputs give the same outputs, however the texts are batched and whenever the state is saved."""

    def __init__(self, settings: Settings, pieces: Pieces | None = None) -> None:
        self.settings = settings
        grouping_of(settings)  # a wrong method or a missing model shows now, not with the first text
        self._shelves = shelves_of(pieces or {})
        self._streams = {name: Stream.load(shelf, settings) for name, shelf in self._shelves.items()}
        self._touched: dict[str, bool] = {}  # and whether all its stored pieces are to go

    def apply(self, record: Prepared | Remove | Drop | Steer | Tick) -> Outcome:
        """Counts, moves and steering show at the stream's next Tick. An error changes nothing."""
        name = record.batch.stream if isinstance(record, Prepared) else record.stream
        if isinstance(record, Prepared):
            if record.encoder != self.settings.encoder:
                raise WhiskError(
                    f"texts prepared with the encoder {record.encoder!r} cannot join a stream "
                    f"that uses {self.settings.encoder!r}"
                )
            if name not in self._streams:
                self._streams[name], self._shelves[name] = Stream(name, self.settings), Shelf(name)
            outcome = self._streams[name].add(record)
        elif isinstance(record, Steer):
            outcome = self._stream(name).steer(record)
        elif name not in self._streams or self._streams[name].head.dropped:
            return Outcome(name)
        elif isinstance(record, Remove):
            outcome = self._streams[name].remove(record.ids)
        elif isinstance(record, Drop):
            outcome, self._touched[name] = self._streams[name].drop(), True
        elif (outcome := self._streams[name].tick(record.now)).themes is None:
            return outcome
        self._touched.setdefault(name, False)
        return outcome

    def changed_pieces(self) -> Changes:
        """What to store, or with None to delete, since the last call."""
        changes: Changes = {}
        for name, emptied in self._touched.items():
            shelf = self._shelves[name]
            changes |= shelf.put(dict.fromkeys(shelf.names() if emptied else ()) | self._streams[name].changes())
        self._touched.clear()
        return changes

    def streams(self) -> list[str]:
        return [name for name, stream in self._streams.items() if not stream.head.dropped]

    def stale(self) -> list[str]:
        """The streams that a Tick would change."""
        return [name for name, stream in self._streams.items() if stream.head.stale]

    def ids(self, stream: str, seqs: np.ndarray) -> list[str]:
        """The final ids of kept texts."""
        ledger = self._stream(stream).model.ledger
        return ledger.ids(ledger.row_of(seqs))

    def assignments(self, stream: str) -> Assignments:
        """Every kept text's theme, as of the last tick."""
        return self._stream(stream).assignments()

    def themes(self, stream: str) -> Themes:
        """The counts as of the last tick."""
        return self._stream(stream).themes

    def _stream(self, name: str) -> Stream:
        if name not in self._streams:
            raise NotFoundError(f"there is no stream {name!r}")
        return self._streams[name]
