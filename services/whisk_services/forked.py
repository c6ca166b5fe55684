"""Reading and preprocessing a large input in a second process, so that it does not share the clusterer's lock.

Decoding, walking and freeing each text's Python objects holds the interpreter lock for half of a run. The clusterer
looks at only one text in ten, so texts cross packed, and are decoded when asked for.
"""

import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, BinaryIO, NoReturn, TypeVar

import msgspec

from whisk_core.threads import thread_count
from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Text

T = TypeVar("T")
_PIPE_BYTES = 1 << 20
_TEXT, _EACH = msgspec.msgpack.Decoder(Text), msgspec.msgpack.Decoder(list[msgspec.Raw])


class PackedTexts(Sequence[Text]):
    def __init__(self, texts: Sequence[Text]) -> None:
        self.packed = msgspec.msgpack.encode(texts)

    @cached_property
    def _each(self) -> list[msgspec.Raw]:
        return _EACH.decode(self.packed)

    def __len__(self) -> int:
        return len(self._each)

    def __getitem__(self, place: Any) -> Any:
        return _TEXT.decode(self._each[place])


def can_fork() -> bool:
    """Forking is safe only on Linux and before any thread starts, and of use only with a second core."""
    return sys.platform == "linux" and threading.active_count() == 1 and thread_count() > 1


@contextmanager
def forked(items: Iterable[T]) -> Iterator[Iterator[T]]:
    """The items, made by a child process. What it raises is raised here."""
    import fcntl

    reading, writing = os.pipe()
    with suppress(OSError):  # the usual size only costs time
        fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    if (child := os.fork()) == 0:
        os.close(reading)
        _send(items, open(writing, "wb"))  # noqa: SIM115 - it ends with the process
    os.close(writing)
    try:
        yield _receive(reading)
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)


def _send(items: Iterable[Any], pipe: BinaryIO) -> NoReturn:
    """Each item in a tuple, then None or an exception."""
    try:
        ending = None
        try:
            for item in items:
                pickle.dump((item,), pipe, pickle.HIGHEST_PROTOCOL)
                pipe.flush()
        except Exception as error:
            error.add_note("In the reading process:\n" + traceback.format_exc())
            ending = error
        pipe.write(pickle.dumps(ending))
        pipe.flush()
    finally:
        os._exit(0)


def _receive(descriptor: int) -> Iterator[Any]:
    with open(descriptor, "rb") as pipe:
        try:
            while isinstance(message := pickle.load(pipe), tuple):
                yield message[0]
        except (EOFError, pickle.UnpicklingError):
            raise WhiskError("the process that reads the input was stopped, perhaps for lack of memory") from None
    if message is not None:
        raise message
