"""What the HTTP API needs of whatever runs the pipeline. Everything it shows is read from the store."""

from collections.abc import Sequence
from typing import Protocol

import msgspec

from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Drop, Remove, Steer, Texts
from whisk_schemas.settings import Settings

SHOWN_ERRORS = 20


class BusyError(WhiskError):
    """A limit that waiting or deleting can lift: 429."""


class TooLargeError(WhiskError):
    """A request past a limit of size: 413."""


class UnavailableError(WhiskError):
    """The pipeline cannot take requests now: 503."""


class Added(msgspec.Struct):
    """What became of the texts of one request. A backend that only queues them knows no more than `accepted`."""

    accepted: int = 0
    redelivered: int = 0
    rejected: int = 0
    errors: list[str] = []  # why the first few were rejected
    ids: list[str | None] | None = None  # of the accepted texts; None for a redelivery
    streams: list[str] = []  # where a file's texts went: a survey has a stream for each question
    notes: list[str] = []  # how a file was read, such as which column held the text

    @classmethod
    def of(cls, batch: Texts) -> "Added":
        errors = [each.detail for each in batch.rejected if each.detail][:SHOWN_ERRORS]
        return cls(accepted=len(batch.texts), rejected=len(batch.rejected), errors=errors)

    def include(self, other: "Added") -> None:
        self.accepted += other.accepted
        self.redelivered += other.redelivered
        self.rejected += other.rejected
        self.errors = (self.errors + other.errors)[:SHOWN_ERRORS]
        if self.ids is not None:
            self.ids += other.ids or []


class Backend(Protocol):
    """Any other `WhiskError` that these raise is answered with 400, or with 404 for a `NotFoundError`."""

    @property
    def immediate(self) -> bool:
        """Whether a change is in the store when its call returns (200), or only durably queued (202)."""

    @property
    def settings(self) -> Settings:
        """The settings behind the summaries, for queries and breakdowns."""

    async def add(self, batches: Sequence[Texts]) -> Added:
        """Return once the texts are durable. The batches are of one stream, and their rejections count too."""

    async def change(self, record: Remove | Drop | Steer) -> None:
        """Return once the change is durable."""

    async def settle(self, stream: str) -> None:
        """Wait, briefly, until the stream's summary holds what has been acknowledged. May return at once."""

    def problem(self) -> str | None:
        """Why the health check should fail, if it should."""
