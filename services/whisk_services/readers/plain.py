"""Plain text: one text a line, or one a file."""

from collections.abc import Iterator
from itertools import chain

from whisk_schemas.inputs import Rejection, Text, Texts
from whisk_services.readers import markup
from whisk_services.readers.batches import in_batches
from whisk_services.readers.limits import BAD_ENCODING, MAX_ROW_SIZE, TOO_LONG
from whisk_services.readers.lines import OVERLONG_LINE, line_blocks
from whisk_services.readers.options import ReadOptions
from whisk_services.readers.source import Source, is_undecoded


def read_lines(source: Source, options: ReadOptions) -> Iterator[Texts]:
    """A blank line between texts is an empty text, so that texts are numbered as their lines are."""
    number = blanks = 0

    def texts(lines: list[str]) -> Iterator[Text | Rejection]:
        nonlocal number, blanks
        for line in lines:
            number += 1
            if line.isspace() or line == "\x1a":
                blanks += 1
                continue
            if blanks:
                yield from (Text("") for _ in range(blanks))
                blanks = 0
            if is_undecoded(line):
                yield unreadable(source, number, line)
            else:
                yield Text(markup.from_html(line.rstrip()) if options.markup == "html" else line.rstrip())

    for lines, _ in line_blocks(source.utf8_blocks()):
        yield from in_batches(texts(lines), options)


def readable_lines(source: Source) -> Iterator[str | Rejection]:
    blocks = (lines for lines, _ in line_blocks(source.utf8_blocks()))
    for number, line in enumerate(chain.from_iterable(blocks), 1):
        yield unreadable(source, number, line) if is_undecoded(line) else line.replace("\xa0", " ")


def read_document(source: Source, options: ReadOptions) -> Iterator[Texts]:
    text = whole_text(source)
    return in_batches([Text(text, source.name) if isinstance(text, str) else text], options)


def whole_text(source: Source) -> str | Rejection:
    text = ""
    for block in source.text_blocks():
        text += block
        if len(text) > MAX_ROW_SIZE:
            return Rejection(TOO_LONG, f"{source.name}: over {MAX_ROW_SIZE >> 20} MB")
    if is_undecoded(text):
        number = next(number for number, line in enumerate(text.split("\n"), 1) if is_undecoded(line))
        return unreadable(source, number, "")
    return text


def unreadable(source: Source, number: int, line: str) -> Rejection:
    where = f"{source.name}, line {number}"
    if line == OVERLONG_LINE:
        return Rejection(TOO_LONG, f"{where}: over {MAX_ROW_SIZE >> 20} MB")
    return Rejection(BAD_ENCODING, f"{where}: not {source.encoding} text; name the encoding with --encoding")
