"""Columns of whatever a file holds, as the plain values of a text. Common cases take no Python step a cell."""

import math
import re
from collections.abc import Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

from whisk_services.readers.limits import MAX_META_CHARACTERS

Column = Sequence[Any]
MISSING = frozenset({"", "NA", "N/A", "#N/A", "NaN", "nan", "NaT", "NULL", "null", "\\N"})
_LARGEST = 1e18
_NUMBER = re.compile(r"([-+]?\d[\d.,]{0,30})([kKM]?)")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?|[-+]?[1-9]\d{0,2}(?:\.\d{3}){2,}")


def kinds(column: Column) -> set[type]:
    found = list(map(type, column))
    return {found[0]} if found and found.count(found[0]) == len(found) else set(found)


def scalar(value: Any) -> str | int | float | bool | None:
    """The value as both JSON and msgpack can carry it, or None."""
    if isinstance(value, str | bool):
        return value
    if isinstance(value, int):
        return value if -(2**63) <= value < 2**63 else str(value)
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta | UUID):
        return str(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return None


def name(value: Any) -> str | None:
    """An id, author or stream. Spreadsheets and data frames turn 7 into 7.0."""
    value = scalar(value)
    if isinstance(value, float) and value.is_integer() and abs(value) < _LARGEST:
        value = int(value)
    return None if value is None or value == "" else str(value)


def names(column: Column) -> Column:
    found = kinds(column)
    if found == {int}:
        return list(map(str, column))
    if found <= {str, type(None)}:
        return [value or None for value in column] if "" in column else column
    return list(map(name, column))


def typed_names(column: Column) -> Column:
    """Names in a table, where a column of whole numbers with gaps is often saved as 7.0."""
    column = names(column)
    if not next(filter(None, column), "").endswith(".0"):
        return column
    return [value[:-2] if value and value.endswith(".0") and value[:-2].isdigit() else value for value in column]


def without_missing(column: Column) -> Column:
    """A table's cells, trimmed, with None for the ways that tables spell it."""
    if kinds(column) != {str}:
        column = [value.strip() if type(value) is str else value for value in column]
        return [None if type(value) is str and value in MISSING else value for value in column]
    column = list(map(str.strip, column))
    return column if MISSING.isdisjoint(column) else [None if value in MISSING else value for value in column]


def number(value: Any) -> float | None:
    if isinstance(value, str):
        value = _parse_number(value)
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        return None
    return float(value) if value == value and -_LARGEST < value < _LARGEST else None


def _parse_number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        match = _NUMBER.fullmatch(re.sub(r"[\s'’]", "", text).replace("−", "-"))
    if not match:
        return None
    digits, scale = match[1], {"": 1, "k": 1e3, "K": 1e3, "M": 1e6}[match[2]]
    if _GROUPED.fullmatch(digits):
        digits = digits.replace("," if "," in digits else ".", "")
    elif "," in digits:
        digits = digits.replace(".", "").replace(",", ".")
    return float(digits) * scale if digits.count(".") < 2 else None


def numbers(column: Column) -> Column:
    if _has_thousands_points(column):
        column = [value.replace(".", "") if type(value) is str else value for value in column]
    try:
        if kinds(column) <= {int, float, str}:
            result = list(map(float, column))
            if sum(map(abs, result)) < _LARGEST:
                return result
    except (ValueError, OverflowError):
        pass
    return list(map(number, column))


def _has_thousands_points(column: Column) -> bool:
    """Whether 1.200 stands among whole numbers and no decimals."""
    if str not in kinds(column):
        return False
    pointed = [value for value in column if type(value) is str and "." in value]
    whole = sum(type(value) is int or (type(value) is str and "." not in value) for value in column)
    return bool(pointed and whole) and all(re.fullmatch(r"-?[1-9]\d{0,2}(\.\d{3})+", each) for each in pointed)


def meta_values(column: Column) -> Column:
    found = kinds(column) - {type(None)}
    if found <= {bool}:
        return column
    if found == {int} and max(map(abs, filter(None, column)), default=0) < 2**63:
        return column
    if found != {str}:
        column = [scalar(_joined(value) if type(value) is list else value) for value in column]
    elif max(map(len, filter(None, column)), default=0) <= MAX_META_CHARACTERS:
        return column
    return [None if type(value) is str and len(value) > MAX_META_CHARACTERS else value for value in column]


def _joined(items: list[Any]) -> str | None:
    return ", ".join(items) if kinds(items) == {str} else None
