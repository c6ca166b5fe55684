"""Parquet, a batch at a time."""

from collections.abc import Iterator
from typing import IO, Any

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Texts
from whisk_services.readers.column_names import text_rank
from whisk_services.readers.header import names_text
from whisk_services.readers.limits import BATCH_TEXTS, BLOCK_BYTES, check_expansion
from whisk_services.readers.nested import NestedReader
from whisk_services.readers.objects import columns_of
from whisk_services.readers.options import ReadOptions
from whisk_services.readers.rows import RowReader
from whisk_services.readers.source import Source
from whisk_services.readers.values import Column, kinds

_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def read(source: Source, options: ReadOptions) -> Iterator[Texts]:
    with source.seekable_file() as file:
        try:
            yield from _batches(source, file, options)
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise WhiskError(f"{source.name}: not readable as Parquet ({str(error).strip()})") from error


def _batches(source: Source, file: IO[bytes], options: ReadOptions) -> Iterator[Texts]:
    table = ParquetFile(file)
    groups = [table.metadata.row_group(index) for index in range(table.num_row_groups)]
    size, stated, decoded = file.seek(0, 2), sum(group.total_byte_size for group in groups), 0
    check_expansion(source.name, size, stated)
    rows = min(BATCH_TEXTS, 1 + BLOCK_BYTES * table.metadata.num_rows // max(stated, 1))
    listed = _lists_of_texts(table.schema_arrow, options)
    names = [field.name for field in table.schema_arrow if field.name in listed or not _is_bulk(field.type)]
    table = ParquetFile(file, read_dictionary=_repetitive(groups), buffer_size=BLOCK_BYTES, pre_buffer=False)
    flat, nested = RowReader(source.name, options), NestedReader(source.name, options)
    for batch in table.iter_batches(rows, columns=names, use_threads=False):
        columns = _columns(batch)
        strings = (column for column in columns.values() if kinds(column) <= {str, type(None)})
        decoded += sum(sum(map(len, filter(None, column))) for column in strings)
        decoded += sum(batch[name].nbytes for name in listed)
        check_expansion(source.name, size, decoded)
        source.report_share(batch.num_rows / table.metadata.num_rows)
        if listed:
            records = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
            yield from nested.batches(records, lambda _: source.name)
        else:
            yield from flat.batches(columns)


def _lists_of_texts(schema: Any, options: ReadOptions) -> list[str]:
    """The columns in which each row lists texts, as a thread does its comments or a product its reviews."""
    items = {field.name: field.type.value_type for field in schema if _is_list(field.type)}
    plain = [name for name in schema.names if name not in items]
    wanted = options.text_columns

    def holds_texts(name: str, kind: Any) -> bool:
        fields = [field.name for field in kind] if pa.types.is_struct(kind) else []
        if wanted:
            return wanted[0] in fields and wanted[0] not in plain
        if text_rank(name) is not None:
            return bool(fields) or _is_string(kind)
        return names_text(fields) and not names_text(plain)

    return [name for name, kind in items.items() if holds_texts(name, kind)]


def _repetitive(groups: list[Any]) -> list[str]:
    """Columns that store a few strings once each. Spelled out for every row, they could be of any size."""
    chunks = (group.column(index) for group in groups for index in range(group.num_columns))
    strings = (chunk for chunk in chunks if chunk.physical_type == "BYTE_ARRAY" and "." not in chunk.path_in_schema)
    return sorted({chunk.path_in_schema for chunk in strings if chunk.total_uncompressed_size < 4 * chunk.num_values})


def _is_bulk(kind: Any) -> bool:
    """Embeddings and the like."""
    return _is_list(kind) and not _is_string(kind.value_type)


def _is_list(kind: Any) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)


def _is_string(kind: Any) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind)


def _columns(batch: Any) -> dict[str, Column]:
    columns: dict[str, Column] = {}
    for name, array in zip(map(str.strip, batch.schema.names), batch.columns, strict=True):
        if pa.types.is_struct(array.type):
            columns |= columns_of([{name: value} for value in array.to_pylist()])
        elif pa.types.is_timestamp(array.type):
            scale = _PER_SECOND[array.type.unit]
            columns[name] = [None if ticks is None else ticks / scale for ticks in array.view(pa.int64()).to_pylist()]
        elif pa.types.is_dictionary(array.type):
            distinct = _values(array.dictionary)
            columns[name] = [None if index is None else distinct[index] for index in array.indices.to_pylist()]
        elif not name.startswith("__index_level_"):
            columns[name] = _values(array)
    return columns


def _values(array: Any) -> Column:
    if pa.types.is_binary(array.type):  # how older writers store strings
        return [None if value is None else value.decode(errors="replace") for value in array.to_pylist()]
    return array.to_pylist()
