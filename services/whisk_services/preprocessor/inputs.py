"""Messages of an input topic as whisk's inputs: our own records, or anybody's JSON or msgpack texts."""

import codecs
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from whisk_schemas.errors import FormatError
from whisk_schemas.inputs import Drop, Rejection, Remove, Steer, Texts, Tick
from whisk_services.kafka.records import RECORD_HEADER, Reader, header
from whisk_services.readers import ReadOptions, read_mappings
from whisk_services.readers.json_lines import LENIENT, without_surrogates
from whisk_services.readers.limits import MALFORMED, MAX_STREAM_CHARACTERS

Input = Texts | Remove | Drop | Steer | Tick

_PLACE = "\0message"  # rides through the reader as metadata, to tell which message each text came from
_MSGPACK_STARTS = {*range(0x80, 0xA0), *range(0xDC, 0xE0)}  # maps and arrays
_JSON = msgspec.json.Decoder()


def read_inputs(messages: Sequence[Any], options: ReadOptions, reader: Reader) -> list[tuple[Any, Input]]:
    """Each message with its input, in order; one that holds several streams comes once for each.

    What a message gives never depends on the others, since a replay may bring it in other company.
    """
    found: dict[tuple[int, str], Any] = {}
    rows: list[Any] = []
    places: list[int] = []

    def texts_of(place: int, stream: str) -> Texts:
        if (place, stream) not in found:
            found[place, stream] = Texts(stream, [])
        return found[place, stream]

    def where(place: int) -> str:
        message = messages[place]
        return f"{message.topic}, partition {message.partition}, offset {message.offset}"

    for place, message in enumerate(messages):
        try:
            if message.headers and header(message, RECORD_HEADER) is not None:
                record = reader.read(message, Input)
                found[place, record.stream] = record
            elif message.value is not None:  # a compacted topic's tombstone is no text
                for row in _rows(message.value):
                    rows.append({_PLACE: place, **row} if type(row) is dict else row)
                    places.append(place)
        except FormatError as error:
            texts_of(place, options.fallback_stream).rejected.append(Rejection(MALFORMED, f"{where(place)}: {error}"))

    bad_rows: list[int] = []
    batches = read_mappings(rows, options, lambda row: bad_rows.append(row) or where(places[row])) if rows else []  # type: ignore[func-returns-value]
    for batch in batches:
        for text in batch.texts:
            assert text.meta
            texts_of(text.meta.pop(_PLACE), batch.stream).texts.append(text)
            text.meta = text.meta or None
    for row, rejection in zip(bad_rows, (each for batch in batches for each in batch.rejected), strict=True):
        detail = rejection.detail.replace(f"{_PLACE!r}, ", "").replace(repr(_PLACE), "{}")
        texts_of(places[row], _stream_of(rows[row], options)).rejected.append(Rejection(rejection.reason, detail))
    return [(messages[place], found[place, stream]) for place, stream in sorted(found)]


def _rows(value: bytes) -> Iterator[Any]:
    try:
        if value and value[0] in _MSGPACK_STARTS:
            values = [msgspec.msgpack.decode(value)]
        else:
            values = _json_values(value.removeprefix(codecs.BOM_UTF8))
    except (ValueError, TypeError, RecursionError) as error:
        raise FormatError(f"neither JSON nor msgpack ({error})") from None
    for each in values:
        yield from each if type(each) is list else [each]


def _json_values(value: bytes) -> list[Any]:
    try:
        return _JSON.decode_lines(value) or [None]
    except ValueError:
        written = value.decode()
        return [without_surrogates(LENIENT.decode(written), written)]


def _stream_of(row: Any, options: ReadOptions) -> str:
    named = row.get(options.stream_column or "stream") if type(row) is dict and not options.stream else None
    return named[:MAX_STREAM_CHARACTERS] if named and type(named) is str else options.fallback_stream
