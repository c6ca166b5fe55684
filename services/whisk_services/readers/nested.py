"""Records wherever they lie in nested data: under wrappers, inside one another, or as a data frame's columns."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Rejection, Texts
from whisk_services.readers import values
from whisk_services.readers.column_names import SURE, text_rank, words
from whisk_services.readers.limits import MALFORMED, MAX_NESTING, NothingToReadError
from whisk_services.readers.notes import note
from whisk_services.readers.objects import NativeReader, columns_of
from whisk_services.readers.options import ReadOptions
from whisk_services.readers.platforms import Row, platform_of
from whisk_services.readers.rows import RowReader

TOP = ""  # the kind of the records that no key leads to
_WRAPPER = "{}"
_MAX_KINDS = 200
_CONTAINERS = frozenset({dict, list})
# Parts of a message that hold words, but not its author's.
_ASIDES = frozenset(
    words("""
    attachments attachment embeds files file blocks reactions entities media mentions hashtags urls errors warnings
    includes included labels tags emojis stickers awardings preview card edits facets options links words reblog root
    """)
)


class NestedReader:
    """Sorts objects into kinds, by the key that they are listed under, and reads each kind that has a text."""

    def __init__(self, source: str, options: ReadOptions):
        self._source = source
        self._options = options
        self._readers: dict[str, NativeReader | RowReader] = {}
        self._platforms: dict[str, NativeReader] = {}

    @property
    def found_texts(self) -> bool:
        return bool(self._readers or self._platforms)

    def batches(
        self, items: Sequence[Any], where: Callable[[int], str], rejected: Sequence[Rejection] = (), kind: str = TOP
    ) -> Iterator[Texts]:
        found = _Found(use_platforms=not self._options.text_columns)
        rejected = list(rejected)
        for index, item in enumerate(items):
            if isinstance(item, str) and kind != TOP and text_rank(kind) is None:
                continue
            if not isinstance(item, dict | list | str) and kind == TOP:
                rejected.append(Rejection(MALFORMED, f"{where(index)}: not an object"))
            elif not found.add(item, kind, index):
                rejected.append(Rejection(MALFORMED, f"{where(index)}: nested over {MAX_NESTING} deep"))
        return self._read(found, where, rejected)

    def document(self, value: Any) -> Iterator[Texts]:
        """One whole object: a wrapper around records, a data frame or a single record."""
        if (rows := _frame_rows(value)) is not None:
            return self.batches(rows, lambda index: f"{self._source}, record {index + 1}")
        found = _Found(use_platforms=not self._options.text_columns)
        if not found.add(value, _WRAPPER, 0):
            raise WhiskError(f"{self._source}: nested over {MAX_NESTING} deep")
        if len(found.kinds) + len(found.platforms) > 1 and not _is_post(value):
            found.kinds.pop(_WRAPPER, None)
        return self._read(found, lambda _: self._source, [])

    def _read(self, found: "_Found", where: Callable[[int], str], rejected: list[Rejection]) -> Iterator[Texts]:
        for platform, rows in found.platforms.items():
            if platform not in self._platforms:
                note(self._source, f"read as an export from {platform}")
                self._platforms[platform] = NativeReader(self._source, self._options, guess=False)
            yield from self._platforms[platform].batches(rows, where)
        self._choose_readers(found.kinds)
        for kind, rows in found.kinds.items():
            reader = self._readers.get(kind)
            if isinstance(reader, NativeReader):
                places = found.places[kind]
                yield from reader.batches(rows, lambda index, places=places: where(places[index]))  # type: ignore[misc]
            elif reader:
                yield from reader.batches(columns_of(rows, reader.layout.texts if reader.layout else ()))
        if rejected:
            yield Texts(self._options.fallback_stream, [], rejected)

    def _choose_readers(self, kinds: dict[str, list[Row]]) -> None:
        sizes = {}
        for kind, rows in kinds.items():
            if kind in self._readers or len(self._readers) >= _MAX_KINDS:
                continue
            columns = {name: column for name, column in columns_of(rows).items() if str in values.kinds(column)}
            sizes[kind] = sum(len(cell) for column in columns.values() for cell in column if isinstance(cell, str))
            if wanted := self._options.text_columns:
                if any(wanted[0].casefold() in name.casefold() for name in columns):
                    self._readers[kind] = RowReader(self._name(kind), self._options)
            elif "text" in columns and "full_text" not in columns:
                self._readers[kind] = NativeReader(self._name(kind), self._options, guess=True)
            elif any(rank is not None and rank < SURE for rank in map(text_rank, columns)):
                self._readers[kind] = RowReader(self._name(kind), self._options)
        if sizes and not self.found_texts:  # no name helps, so the largest kind is judged by its content
            largest = max(sizes, key=sizes.__getitem__)
            if not columns_of(kinds[largest]):
                raise NothingToReadError(f"{self._source}: holds no texts")
            self._readers[largest] = RowReader(self._name(largest), self._options)

    def _name(self, kind: str) -> str:
        return self._source if kind in (TOP, _WRAPPER) else f"{self._source}, under {kind[:100]!r}"


class _Found:
    def __init__(self, *, use_platforms: bool):
        self._use_platforms = use_platforms
        self.platforms: dict[str, list[Row]] = defaultdict(list)
        self.kinds: dict[str, list[Row]] = defaultdict(list)
        self.places: dict[str, list[int]] = defaultdict(list)

    def add(self, item: Any, kind: str, place: int) -> bool:
        """Collect an item and the records inside it, in order. False if some lie too deep."""
        stack, whole = [(item, kind, True, 0, False)], True
        while stack:
            value, kind, listed, depth, on_platform = stack.pop()
            if depth > MAX_NESTING:
                whole = False
            elif isinstance(value, list):
                if listed and value and _CONTAINERS.isdisjoint(values.kinds(value)):  # a table's row
                    value = [{f"column {number}": cell for number, cell in enumerate(value, 1)}]
                wanted = (dict, list, str) if text_rank(kind) is not None else (dict, list)
                stack += [(each, kind, True, depth + 1, on_platform) for each in value[::-1] if type(each) in wanted]
            elif isinstance(value, str):
                self._keep({"text": value}, kind, place)
            elif isinstance(value, dict):
                platform = platform_of(value) if self._use_platforms else None
                if platform:
                    if row := platform[1](value):
                        self.platforms[platform[0]].append(row)
                    value = value["data"] if "kind" in value and isinstance(value.get("data"), dict) else value
                elif (keyed := _keyed_records(value)) is not None:
                    value = {TOP if kind == _WRAPPER else kind: keyed}
                elif listed and not on_platform:
                    self._keep(value, kind, place)
                if not _CONTAINERS.isdisjoint(map(type, value.values())):
                    stack += [
                        (inner, key, False, depth + 1, on_platform or bool(platform))
                        for key, inner in reversed(value.items())
                        if type(inner) in _CONTAINERS and inner and not _is_aside(key)
                    ]
        return whole

    def _keep(self, row: Row, kind: str, place: int) -> None:
        self.kinds[kind].append(row)
        self.places[kind].append(place)


def _is_aside(key: str) -> bool:
    return not _ASIDES.isdisjoint(words(key)[-1:]) or key in ("retweeted_status", "quoted_status")


def _is_post(wrapper: Row) -> bool:
    """Whether an object around records has words of its own, and not just a status or the records' words again."""
    own = (value for name, value in wrapper.items() if isinstance(value, str) and text_rank(name) is not None)
    return "segments" not in wrapper and "utterances" not in wrapper and any(len(text.split()) >= 8 for text in own)


def _keyed_records(value: Row) -> list[Row] | None:
    """Records under their ids, as Firebase and data frames write them."""
    if not value or any(type(each) is not dict for each in value.values()):
        return None
    if not all(any(map(str.isdigit, key)) or len(key) >= 20 for key in value):
        return None
    return [{"id": key} | record for key, record in value.items()]


def _frame_rows(value: Row) -> list[Row] | None:
    """The rows of a data frame that was written by columns, or with its header apart."""
    header, data = value.get("columns"), value.get("data")
    if isinstance(header, list) and isinstance(data, list) and values.kinds(data) == {list}:
        return [dict(zip(map(str, header), row, strict=False)) for row in data]
    found = values.kinds(list(value.values()))
    if found not in ({list}, {dict}) or len(set(map(len, value.values()))) > 1:
        return None
    if found == {dict} and not all(key.isdigit() for column in value.values() for key in column):
        return None
    columns = [list(column.values()) if found == {dict} else column for column in value.values()]
    if not all(_CONTAINERS.isdisjoint(values.kinds(column)) for column in columns):
        return None
    if sum(text_rank(name) is not None for name in value) == 0 and len(value) > 1 and len(columns[0]) < 2:
        return None
    return [dict(zip(value, cells, strict=True)) for cells in zip(*columns, strict=True)]
