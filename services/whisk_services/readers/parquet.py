"""Parquet, a batch at a time."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Texts
from whisk_services.readers.limits import BATCH_TEXTS, BLOCK_BYTES, check_expansion
from whisk_services.readers.objects import columns_of
from whisk_services.readers.options import ReadOptions
from whisk_services.readers.rows import RowReader
from whisk_services.readers.source import Source
from whisk_services.readers.values import Column, kinds

_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def read(source: Source, options: ReadOptions) -> Iterator[Texts]:
    reader = RowReader(source.name, options)
    for columns in _tables(source):
        yield from reader.batches(columns)


def _tables(source: Source) -> Iterator[dict[str, Column]]:
    with source.seekable_file() as file:
        try:
            table = ParquetFile(file)
            groups = [table.metadata.row_group(index) for index in range(table.num_row_groups)]
            size, stated, decoded = file.seek(0, 2), sum(group.total_byte_size for group in groups), 0
            check_expansion(source.name, size, stated)
            rows = min(BATCH_TEXTS, 1 + BLOCK_BYTES * table.metadata.num_rows // max(stated, 1))
            names = [field.name for field in table.schema_arrow if not _is_bulk(field.type)]
            table = ParquetFile(file, read_dictionary=_repetitive(groups), buffer_size=BLOCK_BYTES, pre_buffer=False)
            for batch in table.iter_batches(rows, columns=names, use_threads=False):
                columns = _columns(batch)
                strings = (column for column in columns.values() if kinds(column) <= {str, type(None)})
                decoded += sum(sum(map(len, filter(None, column))) for column in strings)
                check_expansion(source.name, size, decoded)
                source.report_share(batch.num_rows / table.metadata.num_rows)
                yield columns
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise WhiskError(f"{source.name}: not readable as Parquet ({str(error).strip()})") from error


def _repetitive(groups: list[Any]) -> list[str]:
    """Columns that store a few strings once each. Spelled out for every row, they could be of any size."""
    chunks = (group.column(index) for group in groups for index in range(group.num_columns))
    strings = (chunk for chunk in chunks if chunk.physical_type == "BYTE_ARRAY" and "." not in chunk.path_in_schema)
    return sorted({chunk.path_in_schema for chunk in strings if chunk.total_uncompressed_size < 4 * chunk.num_values})


def _is_bulk(kind: Any) -> bool:
    """Embeddings and the like."""
    listed = pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)
    return listed and not (pa.types.is_string(kind.value_type) or pa.types.is_large_string(kind.value_type))


def _columns(batch: Any) -> dict[str, Column]:
    columns: dict[str, Column] = {}
    for name, array in zip(batch.schema.names, batch.columns, strict=True):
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
