"""Pieces of speech joined into turns."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from whisk_schemas.inputs import Rejection, Text

MAX_TURN_CHARACTERS = 20_000


class Speech(NamedTuple):
    words: str
    speaker: str | None
    position: float | None  # seconds into the recording
    joint: str | None  # what joins it to the same speaker's last piece; None starts a turn all the same


def turns(pieces: Iterable[Speech | Rejection]) -> Iterator[Text | Rejection]:
    turn = None
    for piece in pieces:
        if isinstance(piece, Rejection):
            yield piece
        elif turn and turn.author == piece.speaker and piece.joint and len(turn.text) < MAX_TURN_CHARACTERS:
            turn.text += piece.joint + piece.words
        else:
            if turn:
                yield turn
            meta = None if piece.position is None else {"position": piece.position}
            turn = Text(piece.words, author=piece.speaker, meta=meta)
    if turn:
        yield turn
