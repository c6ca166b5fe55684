"""Sizes past which input is refused, and the reasons for which a row is."""

from whisk_schemas.errors import WhiskError

BLOCK_BYTES = 1 << 20
BATCH_TEXTS = 8192
BATCH_CHARACTERS = 1_500_000
MAX_ROW_SIZE = 16 << 20  # bytes of one line, row or page
MAX_NESTING = 500
MAX_COLUMNS = 2_000
MAX_CELLS = 2_000_000  # held at once; short or sparse rows would otherwise be padded without bound
MAX_ARCHIVE_DEPTH = 3
MAX_EXPANSION = 250  # decompressed bytes for each compressed byte...
FREE_EXPANSION_BYTES = 64 << 20  # ...once this many have come out
MAX_STREAM_CHARACTERS = 200
MAX_META_FIELDS = 64
MAX_META_CHARACTERS = 200

MALFORMED = "malformed row"
NO_TEXT = "no text field"
TOO_LONG = "too long"
BAD_ENCODING = "bad encoding"
ERROR_PAGE = "error page"


class NothingToReadError(WhiskError):
    """A file that holds no texts, such as a picture. In a folder or archive it is passed over."""


def check_expansion(name: str, compressed: int, decompressed: int) -> None:
    if decompressed > max(FREE_EXPANSION_BYTES, compressed * MAX_EXPANSION):
        advice = "if that is right, give whisk its content uncompressed"
        raise WhiskError(f"{name}: expands to over {MAX_EXPANSION:,} times its size; {advice}")
