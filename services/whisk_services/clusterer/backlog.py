"""Whether a worker has more texts than it can take at leisure. Ticks, and the quoting that follows, then wait."""

import time

FLOOD_RATE = 15_000  # texts a second
LATE_SECONDS = 1.5  # for a text to get here
_MOST_SECONDS = 0.5  # so a backlog ends this soon after its last text
_SLACK_SECONDS = 0.1


class Backlog:
    """A bucket that texts fill and that drains at the rate of a flood."""

    def __init__(self) -> None:
        self._empty_at = 0.0

    def took(self, texts: int, waited: float) -> None:
        now = time.monotonic()
        added = _MOST_SECONDS if waited > LATE_SECONDS else texts / FLOOD_RATE
        self._empty_at = min(max(self._empty_at, now) + added, now + _MOST_SECONDS + _SLACK_SECONDS)

    def __bool__(self) -> bool:
        return self._empty_at - time.monotonic() > _SLACK_SECONDS
