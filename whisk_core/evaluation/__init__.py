"""Scoring summaries against reference summaries."""

from collections.abc import Sequence
from typing import NamedTuple


class Reference(NamedTuple):
    """People's summaries of one stream, or their answers to one query about it."""

    stream: str
    summaries: Sequence[str]
    query: str | None = None
