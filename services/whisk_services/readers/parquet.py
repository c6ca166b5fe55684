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
from whisk_services.readers.values import Column

_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def read(source: Source, options: ReadOptions) -> Iterator[Texts]:
    reader = RowReader(source.name, options)
    for columns in _tables(source):
        yield from reader.batches(columns)


def _tables(source: Source) -> Iterator[dict[str, Column]]:
    with source.seekable_file() as file:
        try:
            table = ParquetFile(file, buffer_size=BLOCK_BYTES, pre_buffer=False)
            groups = [table.metadata.row_group(index) for index in range(table.num_row_groups)]
            size, stated, decoded = file.seek(0, 2), sum(group.total_byte_size for group in groups), 0
            check_expansion(source.name, size, stated)
            rows = min(BATCH_TEXTS, 1 + BLOCK_BYTES * table.metadata.num_rows // max(stated, 1))
            names = [field.name for field in table.schema_arrow if not _is_bulk(field.type)]
            for batch in table.iter_batches(_first_guess(table, names, rows), columns=names, use_threads=False):
                decoded += batch.nbytes
                check_expansion(source.name, size, decoded)
                source.report_share(batch.num_rows / table.metadata.num_rows)
                yield _columns(batch)
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise WhiskError(f"{source.name}: not readable as Parquet ({str(error).strip()})") from error


def _first_guess(table: ParquetFile, names: list[str], rows: int) -> int:
    """A value that repeats is stored once, so the stated sizes can be far too low. The first rows show it."""
    first = next(table.iter_batches(16, columns=names, use_threads=False), None)
    return min(rows, 1 + 8 * BLOCK_BYTES * first.num_rows // max(first.nbytes, 1)) if first else rows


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
        elif pa.types.is_binary(array.type):  # how older writers store strings
            columns[name] = [value and value.decode(errors="replace") for value in array.to_pylist()]
        elif not name.startswith("__index_level_"):
            columns[name] = array.to_pylist()
    return columns
