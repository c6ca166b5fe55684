"""Excel workbooks, a row at a time."""

import logging
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Texts
from whisk_services.readers.batches import in_chunks
from whisk_services.readers.header import Row, find_header, is_blank, without_footer
from whisk_services.readers.layout import choose_layout, has_prose
from whisk_services.readers.limits import NothingToReadError, check_expansion
from whisk_services.readers.options import ReadOptions
from whisk_services.readers.rows import RowReader
from whisk_services.readers.source import Source

log = logging.getLogger(__name__)

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, LookupError, SyntaxError, TypeError, ValueError)
_MAX_SHARED_STRINGS_BYTES = 512 << 20  # the one part that has to be loaded whole

warnings.filterwarnings("ignore", module="openpyxl")  # about styles and charts, which are not read


def read(source: Source, options: ReadOptions) -> Iterator[Texts]:
    """Every sheet with texts is read. With several, `sheet` in a text's metadata says which."""
    sheets = _sheets(source, options)
    unclear: list[WhiskError] = []
    doubtful, found = None, False
    for title, several, rows in sheets:
        name = f"{source.name}, sheet {title!r}" if several else source.name
        tables = _tables(name, rows, options, {"sheet": title} if several else {})
        if not (first := next(tables, None)):
            continue
        try:
            layout = choose_layout(name, first, options)
        except WhiskError as error:
            unclear.append(error)
            continue
        if several and not options.text_columns and not has_prose(first, layout):
            doubtful = doubtful or title
            log.info("%s: no free text here; --sheet reads it all the same", name)
            continue
        found, reader = True, RowReader(name, options)
        for columns in chain([first], tables):
            yield from reader.batches(columns)
    if not found and (unclear or doubtful):
        raise unclear[0] if unclear else NothingToReadError(f"{source.name}: choose a sheet with --sheet {doubtful!r}")


def _tables(name: str, rows: Iterator[Row], options: ReadOptions, constants: dict[str, str]) -> Iterator[dict]:
    names: list[str] = []
    for chunk in in_chunks(rows, lambda row: sum(len(cell) if type(cell) is str else 1 for cell in row)):
        if not names:
            names, start = find_header(name, chunk, options.header)
            chunk = chunk[start:]
        if chunk := without_footer(chunk):
            cells = list(islice(zip_longest(*chunk), len(names)))
            cells += [(None,) * len(chunk)] * (len(names) - len(cells))
            extra = {key: [value] * len(chunk) for key, value in constants.items() if key not in names}
            yield dict(zip(names, cells, strict=False)) | extra


def _sheets(source: Source, options: ReadOptions) -> Iterator[tuple[str, bool, Iterator[Row]]]:
    def damaged(error: Exception) -> WhiskError:
        return WhiskError(f"{source.name}: not a readable workbook ({error})")

    def rows(sheet: Any) -> Iterator[Row]:
        sheet.reset_dimensions()  # exporters often state them wrongly
        try:
            for row in sheet.iter_rows(values_only=True):
                if not is_blank(row):
                    yield [_unescaped(cell) if type(cell) is str and "_x" in cell else cell for cell in row]
        except _DAMAGE as error:
            raise damaged(error) from error

    with source.seekable_file() as file:
        try:
            _check_size(source.name, zipfile.ZipFile(file).infolist())
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False).worksheets
        except _DAMAGE as error:
            raise damaged(error) from error
        if options.sheet is None:
            chosen = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        else:
            chosen = [sheet for sheet in sheets if sheet.title.casefold() == options.sheet.casefold()]
            chosen = chosen or [sheet for number, sheet in enumerate(sheets, 1) if str(number) == options.sheet]
        if not chosen:
            titles = ", ".join(repr(sheet.title) for sheet in sheets)
            raise WhiskError(f"{source.name}: no such sheet. Choose with --sheet from {titles}")
        for sheet in chosen:
            yield sheet.title, len(chosen) > 1, rows(sheet)


def _unescaped(cell: str) -> str:
    """Excel writes a carriage return as _x000D_, and some exporters write each half of an emoji that way."""
    return unescape(cell).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _check_size(name: str, parts: list[zipfile.ZipInfo]) -> None:
    check_expansion(name, sum(part.compress_size for part in parts), sum(part.file_size for part in parts))
    if any(part.file_size > _MAX_SHARED_STRINGS_BYTES for part in parts if "worksheets/" not in part.filename):
        raise WhiskError(f"{name}: holds over {_MAX_SHARED_STRINGS_BYTES >> 20} MB of strings; save it as CSV")
