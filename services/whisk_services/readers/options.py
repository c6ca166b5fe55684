"""What a user can say about how input is read."""

from typing import Literal

import msgspec

from whisk_schemas.inputs import DEFAULT_STREAM

InputFormat = Literal[
    "jsonl", "json", "csv", "xlsx", "parquet", "lines", "document", "subtitles", "transcript", "warc", "html", "xml"
]
NO_COLUMN = "none"


class ReadOptions(msgspec.Struct, frozen=True):
    """Whatever is left unset is worked out from the input."""

    stream: str | None = None  # puts every text in this stream, whatever its row says
    input_format: InputFormat | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    sheet: str | None = None
    markup: Literal["none", "html"] | None = None
    date_order: Literal["day-first", "month-first"] | None = None
    text_columns: tuple[str, ...] = ()
    id_column: str | None = None
    author_column: str | None = None
    time_column: str | None = None
    score_column: str | None = None
    parent_column: str | None = None
    stream_column: str | None = None

    @property
    def fallback_stream(self) -> str:
        return self.stream or DEFAULT_STREAM

    def column_for(self, role: str) -> str | None:
        return getattr(self, f"{role}_column")
