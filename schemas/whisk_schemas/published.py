"""The JSON records on public Kafka topics, beside summaries and events. Fields are only ever added."""

import msgspec


class Placement(msgspec.Struct, gc=False):
    seq: int  # the text's arrival number in its stream, which never changes
    id: str
    theme: int | None


class Placements(msgspec.Struct):
    """Texts that are new or have moved, and texts that have gone."""

    stream: str
    texts: list[Placement] = []
    removed: list[int] = []  # by seq
    renamed: dict[int, str] = {}  # by seq: a numbered text gave its id to one that came with it
    dropped: bool = False  # every earlier text of the stream has gone
    format: int = 1


class DeadLetter(msgspec.Struct):
    """A record, or a row in one, that could not be used."""

    stage: str
    stream: str
    reason: str
    detail: str
    topic: str
    partition: int
    offset: int
    value: bytes  # the record, in base 64; only in the first letter about it, and not for a row of an ingested file
    truncated: bool
    format: int = 1
