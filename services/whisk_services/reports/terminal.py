"""Writing to a terminal: safe characters, colour, and wrapping by the cells that text takes up."""

import os
import re
from dataclasses import dataclass
from typing import TextIO

from rich.cells import cell_len, chop_cells

BOLD, FAINT, ACCENT, NOTICE = "1", "2", "36", "33"
_PIPE_WIDTH, _NARROWEST, _WIDEST = 100, 24, 110

_BREAKS = re.compile(r"[\t-\r\x1c-\x1f\x85\u2028\u2029]+")
_DIRECTION_CONTROLS = re.compile(r"[\u202a-\u202e\u2066-\u2069]")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
# A line may break at a space, and before any Chinese or Japanese letter.
_UNSPACED = r"\u3041-\u30fa\u3400-\u9fff"
_UNBROKEN = re.compile(rf" *[^ ][^ {_UNSPACED}]*")


def printable(text: str) -> str:
    """One line that cannot move the cursor, change colours or reverse what follows it."""
    return _CONTROLS.sub("\ufffd", _DIRECTION_CONTROLS.sub("", _BREAKS.sub(" ", text)))


def wrap(text: str, width: int) -> list[str]:
    """Printable lines of at most `width` cells."""
    lines, line, used = [], "", 0
    for piece in _UNBROKEN.findall(printable(text).strip()):
        size = cell_len(piece)
        if used + size <= width:
            line, used = line + piece, used + size
            continue
        if line:
            lines.append(line)
        line = piece.lstrip(" ")
        if size > width:
            *full, line = chop_cells(line, width)
            lines += full
        used = cell_len(line)
    return [*lines, line]


def fit(text: str, width: int) -> str:
    """Printable text, cut short or padded to exactly `width` cells."""
    text = printable(text)
    if cell_len(text) > width:
        text = chop_cells(text, width - 1)[0] + "…"
    return text + " " * (width - cell_len(text))


@dataclass(frozen=True)
class Screen:
    width: int = _PIPE_WIDTH
    height: int | None = None  # None where the output is not a terminal that can be redrawn
    colour: bool = False

    @classmethod
    def of(cls, out: TextIO) -> "Screen":
        if not out.isatty():
            return cls()
        columns, rows = os.get_terminal_size(out.fileno())
        width = max(_NARROWEST, min((columns or 80) - 1, _WIDEST))
        if os.environ.get("TERM") == "dumb":
            return cls(width)
        return cls(width, rows or 24, colour=not os.environ.get("NO_COLOR"))

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.colour and style and text else text

    def paragraph(self, text: str, style: str = "", indent: int = 0) -> list[str]:
        return [" " * indent + self.paint(line, style) for line in wrap(text, self.width - indent)]
