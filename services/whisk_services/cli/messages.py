"""What whisk says on standard error: notes, warnings and progress."""

import logging
import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from whisk_services.reports.terminal import printable

_ERASE_LINE = "\r\x1b[K"
_QUIET_SECONDS = 1.5  # a run shorter than this shows no progress
_REDRAW_SECONDS, _LOG_SECONDS = 0.2, 10.0


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        level = f"{record.levelname.lower()}: " if record.levelno > logging.INFO else ""
        text = "\n".join(map(printable, self.format(record).split("\n")))
        # Looked up each time, since a live display swaps it.
        sys.stderr.write(f"{_ERASE_LINE * _redraws()}whisk: {level}{text}\n")
        sys.stderr.flush()


def _redraws() -> bool:
    return sys.stderr.isatty() and sys.stderr is sys.__stderr__ and os.environ.get("TERM") != "dumb"


def show_messages() -> None:
    """whisk's own notes, and only the warnings of the libraries that it uses."""
    logging.basicConfig(handlers=[_Handler()], format="%(message)s", level=logging.WARNING, force=True)
    for package in ("whisk", "whisk_core", "whisk_services"):
        logging.getLogger(package).setLevel(logging.INFO)


class Progress:
    """A line that is redrawn on a terminal, and repeated now and then in a log."""

    def __init__(self, sources: Sequence[str]) -> None:
        paths = [Path(source) for source in sources]
        self._size = sum(path.stat().st_size for path in paths) if all(path.is_file() for path in paths) else 0
        self._bytes = self._texts = 0
        self._started = time.monotonic()
        self._due = self._started + (_QUIET_SECONDS if _redraws() else 2 * _QUIET_SECONDS)

    def read(self, size: int) -> None:
        self._bytes += size

    def counted(self, texts: int) -> None:
        self._texts += texts
        if (now := time.monotonic()) >= self._due and self._texts > texts:  # the first batch times only the start-up
            share = f"{min(self._bytes / self._size, 0.99):.0%}, " if self._size else ""
            line = f"whisk: {share}{self._texts:,} texts read, {self._texts / (now - self._started):,.0f} a second"
            sys.stderr.write(_ERASE_LINE + line if _redraws() else line + "\n")
            sys.stderr.flush()
            self._due = now + (_REDRAW_SECONDS if _redraws() else _LOG_SECONDS)

    def clear(self) -> None:
        sys.stderr.write(_ERASE_LINE * _redraws())
