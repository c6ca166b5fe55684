"""Python values as texts: strings, mappings, `Text` records, data frame columns and data frames."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, date, datetime
from itertools import repeat
from typing import Any

from msgspec.structs import replace

from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Rejection, Text


def as_texts(values: Any, ids: Iterable[Any] | None = None) -> Iterator[Text | Rejection]:
    if isinstance(values, str | Mapping | Text):
        values = [values]
    elif hasattr(values, "columns"):
        if "text" not in values.columns:
            raise WhiskError(f"pass one column, or a frame with a column 'text'; this one has {list(values.columns)}")
        names = list(values.columns)
        values = (dict(zip(names, row, strict=True)) for row in zip(*(values[name] for name in names), strict=True))
    elif not isinstance(values, Iterable) or isinstance(values, bytes):
        raise WhiskError(f"texts must be strings, mappings or a data frame column, not {type(values).__name__}")
    if ids is not None:
        values, ids = list(values), [_name(each) for each in ids]
        if len(ids) != len(values):
            raise WhiskError(f"there are {len(values):,} texts but {len(ids):,} ids")
    for row, (value, text_id) in enumerate(zip(values, repeat(None) if ids is None else ids, strict=False)):
        if type(value) is str and (value.isascii() or _is_unicode(value)):
            yield Text(value, text_id)
            continue
        try:
            text = _text(value)
            yield text if text_id is None else replace(text, id=text_id)
        except (TypeError, ValueError) as error:
            yield Rejection("unusable", f"item {row}: {error}")


def _text(value: Any) -> Text:
    if type(value) is not dict and not isinstance(value, Mapping):
        return value if isinstance(value, Text) else Text(_words(value))
    if "text" not in value:
        raise ValueError(f"it has no field 'text', only {list(value)}")
    text, meta = Text(""), {}
    for name, each in value.items():
        if type(each) is not str and _missing(each):
            continue
        if convert := _OWN_FIELDS.get(name):
            setattr(text, name, convert(each))
        else:
            meta[str(name)] = each if type(each) is str else _scalar(each)
    text.meta = meta or None
    return text


def _words(value: Any) -> str:
    if type(value) is str and value.isascii():
        return value
    if _missing(value):
        return ""
    if not isinstance(value, str):
        raise TypeError(f"a text must be a string, not {type(value).__name__}")
    if not _is_unicode(value):
        raise ValueError("the text holds half of a surrogate pair")
    return str(value)


def _is_unicode(value: str) -> bool:
    try:
        value.encode()
    except UnicodeEncodeError:
        return False
    return True


def _missing(value: Any) -> bool:
    return (
        value is None
        or type(value).__name__ in ("NAType", "NaTType")
        or (isinstance(value, float) and math.isnan(value))
    )


def _scalar(value: Any) -> Any:
    value = value.item() if hasattr(value, "item") and getattr(value, "ndim", 1) == 0 else value
    fits = isinstance(value, str | bool | float) or (isinstance(value, int) and abs(value) < 1 << 63)
    return value if fits else str(value)


def _name(value: Any) -> str | None:
    if type(value) is str:
        return value
    if _missing(value):
        return None
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _seconds(value: Any) -> float:
    """Unix seconds from a number, a date or ISO 8601. A time with no zone is UTC."""
    if type(value) in (int, float):
        return float(value)
    if isinstance(value, str) or (isinstance(value, date) and not isinstance(value, datetime)):
        value = datetime.fromisoformat(str(value))
    if isinstance(value, datetime):
        return (value if value.tzinfo else value.replace(tzinfo=UTC)).timestamp()
    return float(value)


_OWN_FIELDS: dict[str, Callable[[Any], Any]] = {
    "text": _words,
    "id": _name,
    "author": _name,
    "time": _seconds,
    "score": float,
    "parent": _name,
}
