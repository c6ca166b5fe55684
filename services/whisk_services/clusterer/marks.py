"""Telling a preprocessor's replay from new input.

Each stream has a mark for each input partition: the offset of the last record counted. A preprocessor sends a stream's
inputs in order, from a place at or before that, so whatever is at or below the mark has been seen.
"""

from bisect import bisect_right
from collections.abc import Mapping

from msgspec.structs import replace

from whisk_core.preprocess import preprocess
from whisk_schemas import wire
from whisk_schemas.inputs import Drop, Remove, Steer, Tick
from whisk_schemas.settings import Settings
from whisk_schemas.stages import Prepared
from whisk_schemas.transport import Batch
from whisk_services.kafka.state_log import Key

PIECE = "kafka/marks"


class Marks:
    def __init__(self, pieces: Mapping[Key, bytes]) -> None:
        self._marks: dict[str, dict[str, int]] = {
            stream: wire.decode(value, dict[str, int]) for (stream, name), value in pieces.items() if name == PIECE
        }
        self._changed: dict[str, None] = {}

    def unseen(self, batch: Batch, settings: Settings) -> Prepared | Remove | Drop | Steer | Tick | None:
        """What is new in a batch, which from now on counts as seen."""
        marks = self._marks.setdefault(batch.stream, {})
        mark = marks.get(batch.source, -1)
        seen = bisect_right(batch.offsets, mark)
        # If the batch before this one was never delivered, its sender fails, and both are sent again.
        if seen == len(batch.offsets) or batch.after > mark:
            return None
        marks[batch.source] = batch.offsets[-1]
        self._changed[batch.stream] = None
        if not seen or not isinstance(batch.content, Prepared):
            return batch.content
        # The replay was cut elsewhere than the first time. That is rare, so the rest is simply prepared again.
        whole = batch.original or batch.content.batch
        texts, rejections = map(sum, zip(*batch.sizes[:seen], strict=True))
        return preprocess(replace(whole, texts=whole.texts[texts:], rejected=whole.rejected[rejections:]), settings)

    def changed_pieces(self) -> dict[Key, bytes | None]:
        changed, self._changed = self._changed, {}
        return {(stream, PIECE): wire.encode(self._marks[stream]) for stream in changed}
