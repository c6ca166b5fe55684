"""The msgpack form of every internal record: `[format version, record]`, with arrays as extension type 1."""

from functools import cache
from typing import Any

import msgspec
import numpy as np

from whisk_schemas.errors import FormatError

FORMAT_VERSION = 1
_ARRAY = 1


class Record(msgspec.Struct, tag=True, omit_defaults=True):
    """A record that travels on its own. Its class name is written in the field `type`."""


def _pack_array(value: Any) -> msgspec.msgpack.Ext:
    if not isinstance(value, np.ndarray):
        raise NotImplementedError(f"cannot encode a {type(value).__name__}")
    flat = np.ascontiguousarray(value).reshape(-1).view(np.uint8)
    return msgspec.msgpack.Ext(_ARRAY, msgspec.msgpack.encode((value.dtype.str, value.shape, flat.data)))


def _unpack_array(code: int, data: memoryview) -> np.ndarray:
    if code != _ARRAY:
        raise ValueError(f"unknown extension type {code}")
    dtype, shape, content = msgspec.msgpack.decode(data, type=tuple[str, list[int], bytearray])
    return np.frombuffer(content, dtype).reshape(shape)


_ENCODER = msgspec.msgpack.Encoder(enc_hook=_pack_array)
_ENVELOPE = msgspec.msgpack.Decoder(tuple[int, msgspec.Raw])


@cache
def _decoder(kind: Any) -> msgspec.msgpack.Decoder:
    return msgspec.msgpack.Decoder(kind, ext_hook=_unpack_array)


def encode(record: Any) -> bytes:
    return _ENCODER.encode((FORMAT_VERSION, record))


def decode(data: bytes, kind: Any) -> Any:
    """Read a record of type `kind`, which may be a union of `Record` types."""
    try:
        version, body = _ENVELOPE.decode(data)
        if version != FORMAT_VERSION:
            raise FormatError(f"format version {version} is unknown to this whisk, which reads {FORMAT_VERSION}")
        return _decoder(kind).decode(body)
    except (msgspec.DecodeError, ValueError, TypeError) as error:
        raise FormatError(f"not a whisk record: {error}") from error
