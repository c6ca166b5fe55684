"""What the Kafka services send each other around the stages' own records. These are internal."""

import msgspec
import numpy as np

from whisk_schemas.inputs import Drop, Remove, Steer, Text, Texts, Tick
from whisk_schemas.stages import Assignments, Prepared, Themes
from whisk_schemas.summary import Event
from whisk_schemas.wire import Record


class Pointer(msgspec.Struct):
    """Where the parts of a large record are."""

    partition: int
    offsets: list[int]


class Batch(Record):
    """Consecutive inputs of one stream from one input partition: their texts together, or one other input."""

    stream: str
    source: str  # the input topic's id and partition
    offsets: list[int]  # of each input record
    content: Prepared | Remove | Drop | Steer | Tick
    sizes: list[tuple[int, int]] = msgspec.field(
        default_factory=list
    )  # the texts and rejections that each input record brought
    after: int = -1  # the last offset of a batch that was sent just before, and so must have arrived
    original: Texts | None = None  # the texts as they came, if preprocessing changed them


class Counted(Record):
    """What a tick tells the publisher."""

    themes: Themes
    events: list[Event]


class Change(Record):
    """What one input did to a stream's kept texts, for the stores behind the HTTP API."""

    stream: str
    seqs: np.ndarray  # int64, of `texts`
    ids: list[str]  # final
    texts: list[Text]
    removed: np.ndarray  # int64
    renamed: dict[int, str]
    assignments: Assignments | None = None
    tick: Themes | None = None  # with only the themes that have rejected quotes
    erased: bool = False  # a person removed or replaced texts


class Position(msgspec.Struct):
    """How far a partition's state has read its input."""

    topic: str  # its id
    partitions: int
    offset: int


class Publication(msgspec.Struct, omit_defaults=True):
    """What a publisher remembers of a stream beside its latest themes and candidates."""

    version: int = 0  # of the last summary published
    owed: bool = False  # there is news that no summary holds yet
    events: list[Event] = []  # that go out with the next summary


class Mirrored(msgspec.Struct, omit_defaults=True):
    """How far a publisher's store has followed a stream, in the clusterer's versions."""

    ticked: int = 0
    dropped: int = -1
    erased: int | None = None  # summaries up to this one may hold a deleted text's words
