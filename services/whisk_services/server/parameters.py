"""Checked values from a request's address."""

import argparse

from aiohttp import web
from msgspec.structs import replace

from whisk_schemas.errors import WhiskError
from whisk_services.cli.input_flags import add_input_flags, read_options_from
from whisk_services.readers import ReadOptions
from whisk_services.readers.limits import MAX_STREAM_CHARACTERS


def stream_of(request: web.Request) -> str:
    stream = request.match_info["stream"]
    if len(stream) > MAX_STREAM_CHARACTERS:
        raise WhiskError(f"a stream's name has at most {MAX_STREAM_CHARACTERS} characters")
    return stream


def read_options(request: web.Request) -> ReadOptions:
    """The command's input flags are an upload's parameters: `--text-column` is `text_column`."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    add_input_flags(parser)
    given = [(name, value) for name, value in request.query.items() if name != "name"]
    if unknown := [name for name, _ in given if name not in parser.parse_args([])]:
        raise WhiskError(f"there is no input option {unknown[0][:40]!r}")
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in given]
    try:
        return replace(read_options_from(parser.parse_args(flags)), stream=stream_of(request))
    except argparse.ArgumentError as error:
        raise WhiskError(str(error)) from None


def whole_number(name: str, value: str, lowest: int, highest: int) -> int:
    if not (value.isascii() and value.isdigit() and len(value) < 20 and lowest <= int(value) <= highest):
        raise WhiskError(f"{name} must be a whole number from {lowest} to {highest}, not {value[:40]!r}")
    return int(value)


def switch(request: web.Request, name: str, default: bool) -> bool:
    value = request.query.get(name, str(default)).lower()
    if value not in ("true", "false", "1", "0"):
        raise WhiskError(f"{name} must be true or false, not {value[:40]!r}")
    return value in ("true", "1")
