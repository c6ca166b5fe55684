"""State as small named pieces of bytes, so that a shell writes only what has changed."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from whisk_schemas import wire
from whisk_schemas.errors import FormatError

MAX_PIECE_BYTES = 480_000

Pieces = Mapping[tuple[str, str], bytes]  # by stream and key
Changes = dict[tuple[str, str], bytes | None]


class Shelf:
    """One stream's stored values by name. The value `name` is cut into the pieces `name#0`, `name#1` and so on."""

    def __init__(self, stream: str, pieces: Mapping[str, bytes] | None = None) -> None:
        self.stream = stream
        parts: dict[str, dict[int, bytes]] = defaultdict(dict)
        for key, piece in (pieces or {}).items():
            name, _, number = key.rpartition("#")
            parts[name][int(number)] = piece
        self._loaded = {name: b"".join(each[number] for number in sorted(each)) for name, each in parts.items()}
        self._part_counts = {name: len(each) for name, each in parts.items()}

    def take(self, name: str, kind: Any) -> Any:
        if name not in self._loaded:
            raise FormatError(f"the saved state of stream {self.stream!r} is incomplete: {name!r} is missing")
        return wire.decode(self._loaded.pop(name), kind)

    def take_all(self, family: str, kind: Any) -> list[Any]:
        """The values named `family/N`, in order of N."""
        names = [name for name in self._loaded if name.startswith(family + "/")]
        return [self.take(name, kind) for name in sorted(names, key=lambda name: int(name.partition("/")[2]))]

    def names(self) -> list[str]:
        return list(self._part_counts)

    def put(self, values: Mapping[str, Any]) -> Changes:
        """The changes that store these values. None deletes one."""
        changes: Changes = {}
        for name, value in values.items():
            data = b"" if value is None else wire.encode(value)
            parts = [data[at : at + MAX_PIECE_BYTES] for at in range(0, len(data), MAX_PIECE_BYTES)]
            for number in range(max(len(parts), self._part_counts.pop(name, 0))):
                changes[self.stream, f"{name}#{number}"] = parts[number] if number < len(parts) else None
            if parts:
                self._part_counts[name] = len(parts)
        return changes


def pages_of(seqs: np.ndarray, size: int) -> list[int]:
    """The pages that hold these seqs. Where they ascend, each is listed once."""
    pages = seqs // size
    return pages[:1].tolist() + pages[1:][pages[1:] != pages[:-1]].tolist()


def shelves_of(pieces: Pieces) -> dict[str, Shelf]:
    by_stream: dict[str, dict[str, bytes]] = defaultdict(dict)
    for (stream, key), piece in pieces.items():
        by_stream[stream][key] = piece
    return {stream: Shelf(stream, by_stream[stream]) for stream in sorted(by_stream)}
