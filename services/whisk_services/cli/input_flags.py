"""The flags of every command that reads files."""

import argparse
from typing import get_args

from whisk_schemas.errors import WhiskError
from whisk_services.readers.column_names import ROLES
from whisk_services.readers.options import NO_COLUMN, InputFormat, ReadOptions


def add_input_flags(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument_group("input", "Whatever is not given is worked out from the input.").add_argument
    flag("--stream", metavar="NAME", help="put every text in this stream")
    formats = get_args(InputFormat)
    flag("--input-format", choices=formats, metavar="FORMAT", help=", ".join(formats))
    flag(
        "--text-column",
        action="append",
        metavar="COLUMN",
        help="the column or field with the text, by name, part of its name or number; repeat for a stream each",
    )
    for role in ROLES:
        flag(f"--{role}-column", metavar="COLUMN", help=f"the column with each text's {role}, or '{NO_COLUMN}'")
    flag("--header", choices=("yes", "no"), help="whether a table has a row of column names")
    flag("--delimiter", metavar="CHARACTER", help="what separates a table's cells, such as ';' or 'tab'")
    flag("--sheet", metavar="NAME", help="the sheet of a workbook, by name or number")
    flag("--encoding", metavar="NAME", help="such as utf-8, cp1252 or shift_jis")
    flag("--date-order", choices=("day-first", "month-first"), help="how to read 01/02/2024")
    flag("--markup", choices=("none", "html"), help="keep texts as they are, or decode the HTML in them")


def read_options_from(args: argparse.Namespace) -> ReadOptions:
    delimiter = "\t" if args.delimiter in ("tab", "\\t") else args.delimiter
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise WhiskError(f"--delimiter takes one character or 'tab', not {delimiter!r}")
    try:
        "".encode(args.encoding or "utf-8")
    except LookupError:
        raise WhiskError(f"--encoding: {args.encoding!r} is not a known text encoding") from None
    return ReadOptions(
        stream=args.stream,
        input_format=args.input_format,
        encoding=args.encoding,
        delimiter=delimiter,
        header=None if args.header is None else args.header == "yes",
        sheet=args.sheet,
        markup=args.markup,
        date_order=args.date_order,
        text_columns=(args.text_column,) if isinstance(args.text_column, str) else tuple(args.text_column or ()),
        **{f"{role}_column": getattr(args, f"{role}_column") for role in ROLES},
    )
