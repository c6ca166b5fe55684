"""The stated limits. Past one, a request is refused at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from whisk_services.server.backend import BusyError

MEGABYTE = 1 << 20
MAX_QUERY_CHARACTERS = 1000
MAX_SEARCH_WORDS = 20
MAX_BREAKDOWNS = 8
MAX_PAGE_TEXTS = 1000
MAX_STEERING_BYTES = 4 * MEGABYTE


@dataclass(frozen=True)
class Limits:
    streams: int = 10_000
    subscribers: int = 1000
    body_bytes: int = 32 * MEGABYTE
    file_bytes: int = 1024 * MEGABYTE
    waiting_bytes: int = 128 * MEGABYTE  # all bodies that are not yet stored
    uploads: int = 4
    scans: int = 32  # searches, queries and breakdowns, running or waiting
    patience: float = 60  # seconds for which a client may stall in sending a body or reading events


class Allowance:
    """An amount that requests share. Used on the event loop only."""

    def __init__(self, total: int, refusal: str) -> None:
        self._left = total
        self._refusal = refusal

    @contextmanager
    def take(self, amount: int = 1) -> Iterator[None]:
        if amount > self._left:
            raise BusyError(self._refusal)
        self._left -= amount
        try:
            yield
        finally:
            self._left += amount
