"""Where a table starts, under any title rows, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from whisk_schemas.errors import WhiskError
from whisk_services.readers import times, values
from whisk_services.readers.column_names import SURE, is_known, is_question, text_rank
from whisk_services.readers.limits import MAX_COLUMNS

Row = Sequence[Any]
_TITLE_ROWS = 30


def is_blank(row: Row) -> bool:
    return not any(map(_filled, row))


def _filled(cell: Any) -> bool:
    return cell is not None and (not isinstance(cell, str) or bool(cell.strip()))


def find_header(source: str, rows: Sequence[Row], has_header: bool | None) -> tuple[list[str], int]:
    """The columns' names, and how many rows come before the first of data. No row may be blank."""
    counts = [sum(map(_filled, row)) for row in rows[:200]]
    usual = sorted(counts)[len(counts) // 2]
    start = next(index for index, count in enumerate(counts) if count > usual / 2 or count == usual)
    # Rows with fewer cells than the header are titles only if a header does follow them.
    named = (index for index, row in enumerate(rows[:_TITLE_ROWS]) if names_text(row) and not any(map(_is_value, row)))
    first_named = next(named, None)
    if first_named is not None and (first_named <= start or max(counts[:first_named]) < counts[first_named]):
        start = first_named if counts[first_named] > 1 or not _is_header(rows[start:]) or usual == 1 else start
    if has_header is None:
        has_header = _is_header(rows[start:])
    if has_header:
        cells, start = _with_second_header(rows, start)
        width = max(len(cells), Counter(map(len, rows[start : start + 200] or [cells])).most_common(1)[0][0])
        if width == len(cells) + 1 and all(row[0] == str(index) for index, row in enumerate(rows[start:][:5], 1)):
            cells = [None, *cells]  # R writes row numbers and no name for them
    else:
        cells, start = [None] * max(map(len, rows[:200])), 0
    if len(cells) > MAX_COLUMNS:
        raise WhiskError(f"{source}: more than {MAX_COLUMNS:,} columns")
    return _names(cells), start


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
    return all(
        cell.rstrip().endswith(("?", ":")) or (_is_label(cell) and len(cell.split()) < 3) for cell in labels
    ) or (len(labels) > 1 and all(map(is_question, labels)) and any("?" in cell for cell in labels))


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
