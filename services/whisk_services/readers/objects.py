"""Decoded JSON or msgpack objects as columns, and the native form of them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, repeat
from operator import itemgetter
from typing import Any

from whisk_schemas.inputs import Rejection, Texts
from whisk_services.readers import values
from whisk_services.readers.column_names import ROLES
from whisk_services.readers.layout import Layout, guess_role
from whisk_services.readers.limits import MALFORMED, MAX_CELLS, MAX_COLUMNS, NO_TEXT
from whisk_services.readers.notes import note
from whisk_services.readers.options import NO_COLUMN, ReadOptions
from whisk_services.readers.rows import RowReader
from whisk_services.readers.values import Column

_FIELD_DEPTH = 5


def columns_of(rows: Sequence[dict[str, Any]], first: Sequence[str] = (), depth: int = 0) -> dict[str, Column]:
    """A column for each key. The fields of inner objects get dotted names, except those of `meta`."""
    keys = dict.fromkeys(rows[0])
    if sum(map(len, rows)) == len(keys) * len(rows):
        with suppress(KeyError):  # as a rule, every row has the same keys
            return _flattened({key: list(map(itemgetter(key), rows)) for key in keys}, depth)
    keys = dict.fromkeys(chain.from_iterable(rows))
    room = min(MAX_COLUMNS, MAX_CELLS // len(rows))
    if len(keys) > room:
        keys = dict.fromkeys([*(key for key in first if key in keys), *islice(keys, room)])
    return _flattened({key: list(map(dict.get, rows, repeat(key))) for key in keys}, depth)


def _flattened(outer: dict[str, Column], depth: int) -> dict[str, Column]:
    columns: dict[str, Column] = {}
    for key, column in outer.items():
        found = values.kinds(column)
        if dict in found and depth < _FIELD_DEPTH and len(columns) * len(column) < MAX_CELLS:
            inner = columns_of([value if type(value) is dict else {} for value in column], depth=depth + 1)
            for name, cells in inner.items():
                own = key == "meta" and name not in outer and name not in (*ROLES, "text")
                columns[name if own else f"{key}.{name}"] = cells
        if dict not in found or not found <= {dict, type(None)}:
            columns[str(key)] = column
    return columns


class NativeReader:
    """Objects with a `text`. Files may call the other fields what they like; with `guess` those are looked for."""

    def __init__(self, source: str, options: ReadOptions, *, guess: bool):
        self._guess = guess
        self._options = options
        given = {role: options.column_for(role) or role for role in ROLES}
        self._layout = Layout(
            list(options.text_columns or ["text"]), {role: name for role, name in given.items() if name != NO_COLUMN}
        )
        self.rows = RowReader(source, options, native=True, layout=self._layout)

    def batches(
        self, rows: Sequence[Any], where: Callable[[int], str], rejected: Sequence[Rejection] = ()
    ) -> Iterator[Texts]:
        wanted = [*self._layout.texts, *self._layout.roles.values()]
        columns = columns_of(rows, wanted) if values.kinds(rows) == {dict} else {}
        if not any(values.kinds(columns.get(name, ())) == {str} for name in self._layout.texts):
            faults = {index: fault for index, row in enumerate(rows) if (fault := self._fault(row))}
            rejected = [*rejected, *(Rejection(why, f"{where(at)}: {cause}") for at, (why, cause) in faults.items())]
            rows = [row for index, row in enumerate(rows) if index not in faults]
            columns = columns_of(rows, wanted) if rows else {}
        if self._guess and columns:
            self._guess = False
            self._guess_roles(columns)
        return self.rows.batches(columns, rejected)

    def _fault(self, row: Any) -> tuple[str, str] | None:
        if not isinstance(row, dict):
            return MALFORMED, "not an object"
        for name in self._layout.texts:
            value = _field(row, name)
            if value is None or isinstance(value, str) or value != value:
                return None
        if value is not ...:
            return MALFORMED, f"{name!r} is not a string"
        return NO_TEXT, f"no {name!r} field, only {', '.join(repr(str(key)[:40]) for key in islice(row, 12)) or '{}'}"

    def _guess_roles(self, columns: dict[str, Column]) -> None:
        roles, guessed = self._layout.roles, False
        for role in ROLES:
            if self._options.column_for(role) is None and role not in columns:
                free = {name: columns[name] for name in columns if name not in (*self._layout.texts, *roles.values())}
                found = guess_role(role, free)
                # Only a native id is a promise that equal ids mean one text.
                if found and (role != "id" or len(set(values.names(free[found]))) == len(free[found])):
                    roles[role], guessed = found, True
        if guessed:
            shown = Layout(self._layout.texts, {role: name for role, name in roles.items() if name in columns})
            note(self.rows.source, shown.describe())


def _field(row: dict[str, Any], name: str) -> Any:
    """The value under a dotted name, or `...`."""
    if name in row:
        return row[name]
    outer, _, inner = name.partition(".")
    return _field(row[outer], inner) if isinstance(row.get(outer), dict) else ...
