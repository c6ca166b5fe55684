"""The records between stages: Prepared -> clusterer -> Themes and Job -> Traversal -> Candidates.

A `seq` is a text's arrival number in its stream. It starts at 0, only rises and is never used twice.
"""

from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from whisk_schemas.inputs import Text, Texts
from whisk_schemas.settings import Settings
from whisk_schemas.stamps import Stamps
from whisk_schemas.summary import Counts, Quote, Timeline
from whisk_schemas.wire import Record

UNTHEMED = -1


class Vocabulary(msgspec.Struct):
    """A batch's own words. A word's vector is the sum of its rows in the static table."""

    keys: np.ndarray  # uint64 hash of the lower-case spelling
    lengths: np.ndarray  # float32 length of the vector
    row_ends: np.ndarray  # int32 offsets into `rows`, from 0
    rows: np.ndarray  # uint16


class Prepared(Record, dict=True):
    """A batch of texts as arrays. A long text has several passages, a short one has one, an empty one none."""

    batch: Texts
    content: np.ndarray  # uint64 a text: hash of its exact characters
    fingerprint: np.ndarray  # uint64 a text: hash of its words, less links, handles and signature
    sketch: np.ndarray  # uint8 [text, 32]: MinHash of its word pairs; zeros when too short to compare
    passage_ends: np.ndarray  # int32 offsets from texts into passages, from 0
    spans: np.ndarray  # int32 [passage, 2]: start and end in code points
    word_ends: np.ndarray  # int32 offsets from passages into `words`, from 0
    words: np.ndarray  # int32 index into the vocabulary; stop words are left out
    vocabulary: Vocabulary
    vectors: Any = None  # float16 [passage, dimensions] from a sentence encoder
    encoder: str | None = None

    @cached_property
    def stamps(self) -> Stamps:
        """Not sent, since the texts have them too."""
        return Stamps.of(self.batch.texts)


class Receipt(msgspec.Struct):
    """What became of each text of a batch."""

    stream: str
    seqs: np.ndarray  # int64 a text; -1 for a redelivery
    renamed: dict[int, str] = {}  # by seq: earlier numbered texts that gave way to a given id


class Assignments(Record):
    """Texts that are new or have changed theme since the last tick."""

    stream: str
    version: int
    seqs: np.ndarray  # int64
    themes: np.ndarray  # int32, or UNTHEMED


class Excerpt(msgspec.Struct, omit_defaults=True):
    """A sampled text, or one passage of it: `source.text` is the whole text's `[start : start + len]`."""

    seq: int
    source: Text
    start: int = 0
    copies: int = 1
    weight: float = 1.0  # how many distinct texts of the theme it stands for
    fit: float = 1.0  # its cosine with the theme's centre


class Job(Record):
    """All that is needed to quote one theme, or the unthemed texts. Excerpts come in order of arrival."""

    stream: str
    theme: int
    version: int
    settings: Settings
    excerpts: list[Excerpt]
    stream_size: int  # passages behind `frequencies`
    keys: np.ndarray  # uint64, sorted: the excerpts' words, less stop words
    frequencies: np.ndarray  # int32: the stream's passages that hold each of `keys`
    rejected: list[Quote] = []
    query: str | None = None  # set when the excerpts are the answers to a query


class Path(msgspec.Struct, omit_defaults=True):
    """A run of words that many sentences of a theme share."""

    words: list[str]
    score: float
    redundancy: int
    graph: str = ""


class Traversal(Record):
    job: Job
    paths: list[Path]


class Candidate(msgspec.Struct, omit_defaults=True):
    """A quote on offer, with what `select` needs to compare it with other themes' offers."""

    quote: Quote
    seq: int
    score: float
    terms: list[str] = []
    payload: dict[str, Any] = {}  # the method's own


class Candidates(Record):
    """A theme's label and its possible quotes, best first."""

    stream: str
    theme: int
    version: int
    labels: list[str]  # best first; a later one is used where two themes would share a label
    candidates: list[Candidate]
    keywords: list[str] = []
    payload: dict[str, Any] = {}  # the method's own


class ThemeCounts(msgspec.Struct, omit_defaults=True):
    id: int
    count: int
    distinct: int
    mentions: int
    job: int  # the version of its latest job
    sample: dict[int, int]  # seq to copies: quotes from any other text are out of date
    trend: list[int] = []
    new: bool = False
    rising: bool = False
    noise: bool = False
    label: str | None = None  # given by a person, like the three below
    hidden: bool = False
    pinned: list[Quote] = []
    rejected: list[Quote] = []


class Themes(Record):
    """A stream's exact counts at a tick. Themes come ranked."""

    stream: str
    version: int
    settings: Settings
    counts: Counts
    themes: list[ThemeCounts]
    unthemed: ThemeCounts | None = None
    rejections: dict[str, int] = {}
    timeline: Timeline | None = None
    merged: dict[int, int] = {}
    dropped: bool = False
