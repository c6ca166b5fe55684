"""CSV, TSV and their kin."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, compress, islice

from whisk_schemas.inputs import Rejection, Texts
from whisk_services.readers.column_names import is_known
from whisk_services.readers.header import find_header, is_blank, names_text, without_footer
from whisk_services.readers.layout import choose_layout
from whisk_services.readers.limits import MALFORMED, MAX_CELLS, MAX_ROW_SIZE
from whisk_services.readers.lines import line_blocks
from whisk_services.readers.options import ReadOptions
from whisk_services.readers.plain import unreadable
from whisk_services.readers.rows import RowReader
from whisk_services.readers.source import Source, is_undecoded

_DELIMITERS = "\t,;|"
_ONE_COLUMN = "\x1f"  # a delimiter that does not occur, so that commas are punctuation
_MAX_STRAY_QUOTES = 500
_NULLS = ("NA", "NULL", "NaN", "nan", "#N/A", "\\N")  # how programs write that there is no text
_DECLARED = re.compile(r'"?sep=(.)"?[\r\n]')

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_SIZE))


def read(source: Source, options: ReadOptions) -> Iterator[Texts]:
    head = source.head_text()
    parser = _Parser(source, options.delimiter or find_delimiter(head) or _ONE_COLUMN, head)
    reader = RowReader(source.name, options)
    names: list[str] = []
    header: list[str] = []
    for rows, lines, rejected in parser.chunks():
        if not names and rows:
            names, start = find_header(source.name, rows, options.header)
            header, rows, lines = rows[start - 1] if start else [], rows[start:], lines[start:]
        if header in rows:  # files joined end to end, or a log that started again
            lines = [line for row, line in zip(rows, lines, strict=True) if row != header]
            rows = [row for row in rows if row != header]
        rows = without_footer(rows)
        step = MAX_CELLS // (len(names) or 1)
        for start in range(0, len(rows) or 1, step):
            part = rows[start : start + step]
            if set(map(len, part)) - {len(names)}:
                part = _fitted(part, lines[start : start + len(part)], names, parser.separator, reader, rejected)
            for batch in reader.batches(dict(zip(names, zip(*part, strict=True), strict=False)), rejected):
                for text in batch.texts:
                    if len(text.text) < 5 and text.text in _NULLS:
                        text.text = ""
                yield batch
            rejected = []


def is_table(head: str) -> bool:
    """Sentences have commas too, so it takes a header, tabs or a column of numbers."""
    delimiter = find_delimiter(head)
    rows = sample_rows(head, delimiter or ",")
    if not delimiter:
        return bool(rows) and rows[0] in (["text"], ["comment"], ["review"], ["body"])
    width, count = Counter(map(len, rows[-20:])).most_common(1)[0]
    regular = [row for row in rows if len(row) == width]
    if any(names_text(row) and len(row) > 1 and sum(map(is_known, row)) > 1 for row in rows[:30]):
        return True
    if width == 1 or count < 0.7 * len(rows[-20:]):
        return False
    header = names_text(regular[0]) and not any(cell.startswith(" ") for cell in regular[0])
    columns = list(zip(*regular[1:], strict=True))
    if delimiter == "\t":
        return header or sum(not is_blank(column) for column in columns) > 1
    return header or (len(regular) > 2 and any(all(map(str.isdigit, column)) for column in columns))


def find_delimiter(head: str) -> str | None:
    """The character that cuts the most rows into the same number of cells. None for a single column."""
    if declared := _DECLARED.match(head):
        return declared[1]
    best, best_score = None, 0.0
    for delimiter in _DELIMITERS:
        rows = sample_rows(head, delimiter)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            continue
        width, count = widths.most_common(1)[0]
        header = next((row for row in rows[:30] if names_text(row) and all(len(cell) < 300 for cell in row)), [])
        spaced = sum(cell.startswith(" ") for row in rows for cell in row[1:]) / sum(len(row) - 1 for row in rows)
        if header is rows[0] and len(header) == 1 and count < len(rows) - 1:
            continue
        score = count / len(rows) + (len(header) > 1) + min(width, 50) / 1000
        if delimiter in ",;" and spaced > 0.5 and len(header) < 2 and (count < len(rows) or len(rows) < 5):
            continue
        if score > max(best_score, 0.5):
            best, best_score = delimiter, score
    return best


def sample_rows(head: str, delimiter: str) -> list[list[str]]:
    rows = islice(csv.reader(io.StringIO(head, newline=""), delimiter=delimiter), 200)
    return [row for row in rows if not is_blank(row)]


def _fitted(
    rows: list[list[str]], lines: list[int], names: list[str], delimiter: str, reader: RowReader, bad: list[Rejection]
) -> list[list[str]]:
    """Pad short rows. Cells too many are the rest of the text if that comes last, as it does when typed by hand."""
    width = min(len(names), max(map(len, rows))) if reader.layout else len(names)

    def sample() -> dict[str, list[str]]:
        return {name: [row[index] for row in rows[:500] if index < len(row)] for index, name in enumerate(names)}

    text_is_last = (reader.layout or choose_layout(reader.source, sample(), reader.options)).texts == names[-1:]
    fitted = []
    for row, line in zip(rows, lines, strict=True):
        if len(row) == width:
            fitted.append(row)
        elif is_blank(row[width:]):
            fitted.append(row[:width] + [""] * (width - len(row)))
        elif text_is_last:
            fitted.append([*row[: width - 1], delimiter.join(row[width - 1 :])])
        else:
            cause = f"{len(row)} cells under {width} columns; a cell that holds {delimiter!r} needs quotation marks"
            bad.append(Rejection(MALFORMED, f"{reader.source}, line {line}: {cause}"))
    return fitted


class _Parser:
    """Parses strictly, so that a stray quotation mark affects its own line and does not swallow those after it."""

    def __init__(self, source: Source, delimiter: str, head: str):
        self._source = source
        self._delimiter = delimiter
        self._declared = bool(_DECLARED.match(head))
        first = next((row for row in sample_rows(head, delimiter) if len(row) > 1), [])
        self._padded = bool(first) and all(cell.startswith(" ") for cell in first[1:])
        self.separator = delimiter + " " * self._padded

    def chunks(self) -> Iterator[tuple[list[list[str]], list[int], list[Rejection]]]:
        """For each block: its rows that are not blank, the lines they start on, and the unreadable ones."""
        lines: list[str] = []
        first, suspect = 1, False
        for block, damaged in chain(line_blocks(self._source.utf8_blocks()), [(None, False)]):
            suspect = damaged or (suspect and bool(lines))
            lines += block or []
            if self._declared:
                lines[0], self._declared = "\n", False
            rows, starts, done = self._parse(lines, final=block is None)
            numbers, rejected = [first + start for start in starts], []
            if suspect:
                for index, row in enumerate(rows):
                    if any(map(is_undecoded, row)):
                        rejected.append(unreadable(self._source, numbers[index], lines[starts[index]]))
                        row.clear()
            filled = [bool(row and row[0].strip(" \t\x1a")) or not is_blank(row[1:]) for row in rows]
            yield list(compress(rows, filled)), list(compress(numbers, filled)), rejected
            lines, first = lines[done:], first + done

    def _parse(self, lines: list[str], *, final: bool) -> tuple[list[list[str]], list[int], int]:
        rows, starts, done = [], [], 0
        while done < len(lines):
            base = done
            rest = map(lines.__getitem__, range(base, len(lines)))
            parser = csv.reader(rest, delimiter=self._delimiter, strict=True, skipinitialspace=self._padded)
            try:
                for row in parser:
                    rows.append(row)
                    starts.append(done)
                    done = base + parser.line_num
            except csv.Error as error:
                if not final and "end of data" in str(error):
                    break
                row, taken = self._mend(lines, done)
                rows.append(row)
                starts.append(done)
                done += taken
        return rows, starts, done

    def _mend(self, lines: list[str], start: int) -> tuple[list[str], int]:
        """A row with quotation marks that are escaped by backslash, followed by spaces, or not escaped at all."""
        following = lines[start : start + 200]
        if any('\\"' in line for line in following):
            with suppress(csv.Error):
                parser = csv.reader(following, delimiter=self._delimiter, strict=True, escapechar="\\")
                return next(parser), parser.line_num
        if lines[start].count('"') > _MAX_STRAY_QUOTES:
            return lines[start].rstrip("\r\n").split(self._delimiter), 1
        mark = re.escape(self._delimiter)
        cells = re.finditer(rf'(?:"(.{{0,20000}}?)" *|([^{mark}]*))(?:{mark}|$)', lines[start].rstrip("\r\n"))
        return [cell[2] if cell[1] is None else cell[1].replace('""', '"') for cell in cells if cell[0]], 1
