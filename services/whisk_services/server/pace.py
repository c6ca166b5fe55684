"""When to tick. Requests wait while a tick runs, so freshness is paid for in throughput."""

LEAST_PAUSE_SECONDS = 0.1
LONGEST_PAUSE_SECONDS = 3
FLOOD_RATE = 10_000  # texts a second
FLOOD_PAUSE_FACTOR = 5


class Pace:
    """Ticks follow each other closely until requests keep the engine busy. Then they get a sixth of its time."""

    def __init__(self) -> None:
        self._round_ended = self._round_seconds = self._last_work = self._load_seconds = 0.0

    def committed(self, started: float, ended: float, texts: int) -> None:
        # A lone sender leaves the engine idle between its posts, so texts count as load as well as time does.
        self._load_seconds += max(ended - started, texts / FLOOD_RATE)
        self._last_work = ended

    def ticked(self, started: float, ended: float) -> None:
        self._round_ended = self._last_work = ended
        self._round_seconds, self._load_seconds = ended - started, 0

    def due(self) -> float:
        pause = LEAST_PAUSE_SECONDS + min(self._load_seconds, FLOOD_PAUSE_FACTOR * self._round_seconds)
        lull = self._last_work + LEAST_PAUSE_SECONDS
        return min(self._round_ended + min(pause, LONGEST_PAUSE_SECONDS), lull)
