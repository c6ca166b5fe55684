"""Where a table starts, under any title rows, and what its columns are called."""

import logging
import re
from collections.abc import Sequence
from typing import Any

from whisk_schemas.errors import WhiskError
from whisk_services.readers import times, values
from whisk_services.readers.column_names import SURE, is_known, role_rank, text_rank
from whisk_services.readers.limits import MAX_COLUMNS

log = logging.getLogger(__name__)

Row = Sequence[Any]
_TITLE_ROWS = 30
_PROMPT = re.compile(
    r"Q?\d+[.:)] |(Please )?(tell us|describe|explain|share)\b|(What|How|Which|Why) (do|did|would|should|could)", re.I
)
_FOOTER = re.compile(r"((grand )?totals?|sum|summe|gesamt)[:\s\d]*|```", re.IGNORECASE)


def is_blank(row: Row) -> bool:
    return not any(map(_filled, row))


def _filled(cell: Any) -> bool:
    return cell is not None and (not isinstance(cell, str) or bool(cell.strip()))


def find_header(source: str, rows: Sequence[Row], has_header: bool | None) -> tuple[list[str], int]:
    """The columns' names, and how many rows come before the first of data. No row may be blank."""
    counts = [sum(map(_filled, row)) for row in rows[:200]]
    if max(counts) > MAX_COLUMNS:
        raise WhiskError(f"{source}: more than {MAX_COLUMNS:,} columns")
    usual = sorted(counts)[len(counts) // 2]
    start = next(index for index, count in enumerate(counts) if count > usual / 2)
    # Rows above are titles if they have fewer cells than the header. With one column, only its name tells.
    named = next((index for index, row in enumerate(rows[:_TITLE_ROWS]) if names_text(row)), 0)
    if named and not any(map(_is_value, rows[named])):
        if max(counts[:named]) < counts[named] or (usual == 1 and named < 6 and _are_titles(rows[:named])):
            start = named
    elif usual == 1 or (counts[0] > 1 and names_text(rows[0])):
        start = 0
    if has_header is None:
        has_header = _is_header(rows[start:])
    if has_header:
        if start:
            log.info("%s: passing over the title above the header: %r", source, [row[0] for row in rows[:start]][:3])
        cells, start = _with_second_header(rows, start)
        below = rows[start : start + 200]
        extra = [row[len(cells)] for row in below if len(row) > len(cells)]
        if below and len(extra) == len(below) and not any(str(cell).startswith(" ") for cell in extra):
            # R writes row numbers first, and no name for them.
            numbered = below[0][0] == "1" and role_rank("id", str(cells[0])) is None
            unnamed = [None] * (min(map(len, below)) - len(cells))
            cells = [*unnamed, *cells] if numbered else [*cells, *unnamed]
        if not names_text(cells) and len(cells) == 1:
            log.info("%s: the first row is taken for a header; --header no reads it as a text", source)
    else:
        cells, start = [None] * max(map(len, rows[:200])), 0
    return _names(cells[:MAX_COLUMNS]), start


def _are_titles(rows: Sequence[Row]) -> bool:
    return not names_text(rows[0]) and not any(str(row[0]).rstrip().endswith((".", "!", "?")) for row in rows)


def without_footer(rows: list[Any]) -> list[Any]:
    """Leave out a last row of totals."""
    cells = list(filter(_filled, rows[-1])) if rows else []
    totals = cells and _FOOTER.fullmatch(str(cells[0])) and all(map(_is_value, cells[1:]))
    return rows[:-1] if totals else rows


def names_text(row: Row) -> bool:
    """Whether a cell is nothing but a usual name for the text column."""
    ranks = (text_rank(cell.strip()) for cell in row if isinstance(cell, str) and _is_label(cell))
    return any(rank is not None and rank < SURE for rank in ranks)


def _is_label(cell: str) -> bool:
    return len(cell) < 40 and not cell.rstrip().endswith((".", "!", "。", "！"))


def _is_value(cell: Any) -> bool:
    if not isinstance(cell, str):
        return cell is not None
    return values.number(cell) is not None or (cell[:1].isdigit() and times.moment(cell, "day-first") is not None)


def _is_header(rows: Sequence[Row]) -> bool:
    first, below = rows[0], rows[1:50]
    cells = [cell for cell in first if _filled(cell)]
    if names_text(first):
        return True
    if list(map(str, cells)) == list(map(str, range(len(cells)))):  # a data frame without names
        return True
    if sum(map(_is_value, cells)) > len(cells) / 4:
        return False
    labels = [cell for cell in cells if isinstance(cell, str)]
    if len(first) > 1 and any(is_known(cell) and _is_label(cell) and len(cell.split()) < 3 for cell in labels):
        return True
    for index, cell in enumerate(first):
        column = [row[index] for row in below if index < len(row) and _filled(row[index])]
        if _filled(cell) and column and not _is_value(cell) and all(map(_is_value, column)):
            return True
        if _filled(cell) and cell in column:
            return False
    return all(map(_is_heading, labels)) or (
        len(labels) > 2 and any(map(_PROMPT.match, labels)) and "?" in "".join(labels)
    )


def _is_heading(cell: str) -> bool:
    cell = cell.strip()
    if cell.endswith((":", "：")) or (_is_label(cell) and len(cell.split()) < 3 and len(cell.encode()) < 40):
        return True
    return cell.endswith(("?", "？")) or (bool(_PROMPT.match(cell)) and not cell.endswith("!"))


def _with_second_header(rows: Sequence[Row], start: int) -> tuple[Row, int]:
    """Qualtrics puts the questions under their codes, and SurveyMonkey the kind of answer under the questions."""
    following = rows[start + 1 : start + 3]
    if len(following) == 2 and str(following[1][0]).startswith('{"ImportId"'):
        return following[0], start + 3
    if following and (following[0][0] == "Start Date" or "Open-Ended Response" in following[0]):
        return following[0] if following[0][0] == "Start Date" else rows[start], start + 2
    return rows[start], start + 1


def _names(cells: Row) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = re.sub(r"\s+", " ", values.name(cell) or "").strip() or f"column {number}"
        names[f"{name} (column {number})" if name in names else name] = None
    return list(names)
