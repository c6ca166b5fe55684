"""Texts that cross between processes packed. The clusterer looks at only one in ten, so each is decoded on demand."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import msgspec

from whisk_schemas.inputs import Text

_TEXT, _EACH = msgspec.msgpack.Decoder(Text), msgspec.msgpack.Decoder(list[msgspec.Raw])


class PackedTexts(Sequence[Text]):
    def __init__(self, texts: Sequence[Text]) -> None:
        self.packed = msgspec.msgpack.encode(texts)
        self._decoded: dict[int, Text] = {}  # a long text is asked for once for each passage

    @cached_property
    def _each(self) -> list[msgspec.Raw]:
        return _EACH.decode(self.packed)

    def __len__(self) -> int:
        return len(self._each)

    def __getitem__(self, place: Any) -> Any:
        if place not in self._decoded:
            self._decoded[place] = _TEXT.decode(self._each[place])
        return self._decoded[place]
