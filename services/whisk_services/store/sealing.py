"""Blobs that leave nothing behind when they are deleted.

`secure_delete` zeroes what SQLite frees. But when SQLite rebalances a tree it can leave old copies of rows in the
unused part of a page, and those outlive a deletion. Overflow pages are never copied in that way. So anything that
holds people's words is padded until all of it lies on overflow pages.
The sizes follow "B-tree Pages" in https://www.sqlite.org/fileformat2.html.
"""

from whisk_services.store.layout import PAGE_BYTES

_OVERFLOW_BYTES = PAGE_BYTES - 4
_LEAST_LOCAL_BYTES = (PAGE_BYTES - 12) * 32 // 255 - 23
# A row keeps the least on its tree page when its last overflow page is nearly full. This is for its other columns.
_ROOM = 480


def seal(content: bytes) -> bytes:
    head = len(content).to_bytes(4, "little").ljust(_LEAST_LOCAL_BYTES, b"\0")
    return b"".join((head, content, bytes(-(len(content) + _ROOM) % _OVERFLOW_BYTES)))


def unseal(blob: bytes) -> bytes:
    return blob[_LEAST_LOCAL_BYTES : _LEAST_LOCAL_BYTES + int.from_bytes(blob[:4], "little")]
