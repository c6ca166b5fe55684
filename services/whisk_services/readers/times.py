"""Dates and times as people write them, in Unix seconds. Those without a zone are taken as UTC."""

import re
import warnings
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Any

from whisk_services.readers.values import Column, kinds, number

_EPOCH = datetime(1970, 1, 1)
_EARLIEST, _LATEST = -2.2e9, 1e11  # the years 1900 and 5138
_SERIALS = (25_569, 73_051)  # the years 1970 and 2100
_NUMERIC_DATE = re.compile(r"(\d\d?)([/.-])(\d\d?)\2(\d{4}|\d\d)(?!\d)")
_CLOCK = re.compile(r",? +(\d\d?):(\d\d)(?::(\d\d))? ?([AP]M)?|", re.IGNORECASE)
_WRITTEN_DATE = re.compile(r"\d{4}[/.-]\d\d?[/.-]\d|[A-Za-z]{3}.*\d{4}|\d{4}.*[A-Za-z]{3}|\d-[A-Za-z]{3}-\d\d")
_OFFSET = re.compile(r"(?:(\d{1,3}):)?(\d{1,3}):(\d\d(?:[.,]\d{1,9})?)")
_AMERICAN_ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONES = {zone: hours * 3600 for zone, hours in (_AMERICAN_ZONES | {"CET": 1, "CEST": 2, "BST": 1}).items()}


def date_order(column: Column) -> str | None:
    """Whether dates such as 01/02/2024 put the day first, where the column shows it."""
    for value in column:
        if isinstance(value, str) and (match := _NUMERIC_DATE.match(value)):
            if int(match[1]) > 12 or match[2] == ".":
                return "day-first"
            if int(match[3]) > 12:
                return "month-first"
    return None


def needs_date_order(value: Any) -> bool:
    return isinstance(value, str) and _NUMERIC_DATE.match(value) is not None


def without_serials(column: Column) -> Column:
    """A spreadsheet counts days from 1900, and shows the count when a date loses its format."""
    if not _SERIALS[0] < (number(next(filter(None, column), None)) or 0) < _SERIALS[1]:
        return column
    days = map(number, column)
    return [cell if day is None else round((day - _SERIALS[0]) * 86400) for cell, day in zip(column, days, strict=True)]


def times(column: Column, order: str | None) -> Column:
    found = kinds(column)
    if found <= {int, float} and min(column) > _EARLIEST and max(column) < _LATEST and sum(column) == sum(column):
        return list(map(float, column))
    if found == {str} and column[0][4:5] == "-":
        try:
            return list(map(_seconds, map(datetime.fromisoformat, column)))
        except ValueError:
            pass
    return [None if value is None else moment(value, order) for value in column]


def moment(value: Any, order: str | None = None) -> float | None:
    if isinstance(value, str):
        return _parse(value.strip(), order) if len(value) < 80 else None
    if isinstance(value, datetime):
        return _seconds(value)
    if isinstance(value, date):
        return _seconds(datetime(value.year, value.month, value.day))
    if isinstance(value, bool) or not isinstance(value, int | float) or not _EARLIEST < value < 1e20:
        return None
    while value >= _LATEST:  # milliseconds, microseconds or nanoseconds
        value /= 1000
    return float(value)


def _seconds(value: datetime) -> float | None:
    seconds = value.timestamp() if value.tzinfo else (value - _EPOCH).total_seconds()
    return seconds if _EARLIEST < seconds < _LATEST else None


@lru_cache(maxsize=4096)
def _parse(text: str, order: str | None) -> float | None:
    try:
        if text.replace(".", "", 1).isdecimal() and not re.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d", text):
            return moment(float(text))
        if match := _NUMERIC_DATE.match(text):
            return _numeric_date(match, order or date_order([text]))
        return _seconds(datetime.fromisoformat(text))
    except ValueError:
        return _written_date(text, day_first=False) if _WRITTEN_DATE.search(text) else None


def _numeric_date(match: re.Match[str], order: str | None) -> float | None:
    first, second, year = int(match[1]), int(match[3]), int(match[4])
    if order is None and first != second:
        return None
    clock = _CLOCK.fullmatch(match.string, match.end())
    if not clock:
        return _written_date(match.string, day_first=order == "day-first")
    day, month = (first, second) if order == "day-first" else (second, first)
    year += 0 if year > 99 else 2000 if year < 69 else 1900
    hour, minute, seconds = (int(part or 0) for part in clock.groups()[:3])
    if clock[4]:
        hour = hour % 12 + 12 * (clock[4].upper() == "PM")
    return datetime(year, month, day, hour, minute, seconds, tzinfo=UTC).timestamp()


def _written_date(text: str, *, day_first: bool) -> float | None:
    from dateutil import parser

    # In "GMT+2" people mean east of Greenwich, and the parser, following POSIX, west.
    text = re.sub(r"(?:GMT|UTC)(?=[-+]\d)", "", text)
    try:
        with warnings.catch_warnings(action="ignore"):
            return _seconds(parser.parse(text, default=_EPOCH, dayfirst=day_first, tzinfos=_ZONES))
    except (ValueError, OverflowError):
        return None


def offset(value: Any) -> float | None:
    """Seconds into a recording, from `1:02:03.5`, `62:03` or a number."""
    match = _OFFSET.fullmatch(value) if isinstance(value, str) else None
    if not match:
        return number(value)
    return round(int(match[1] or 0) * 3600 + int(match[2]) * 60 + float(match[3].replace(",", ".")), 3)
