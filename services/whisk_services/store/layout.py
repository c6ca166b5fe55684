"""The tables. A change to anything here needs a new FORMAT_VERSION and a way to open the older one."""

import zlib

APPLICATION_ID = 0x5748534B  # "WHSK"
FORMAT_VERSION = 1
PAGE_BYTES = 4096
SEQ_BITS = 40
LAST_SEQ = (1 << SEQ_BITS) - 1

# Every `content` is sealed. A stream's overview is null until it has a summary, and again once it is dropped.
TABLES = """
CREATE TABLE marks (name TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE streams (number INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, version INTEGER, overview BLOB);
CREATE TABLE summaries (stream INTEGER PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE rejected_quotes (stream INTEGER PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE events (stream INTEGER PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE text_blocks (key INTEGER PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE theme_chunks (key INTEGER PRIMARY KEY, cells BLOB NOT NULL);
CREATE TABLE id_chunks (key INTEGER PRIMARY KEY, cells BLOB NOT NULL);
CREATE TABLE fields (stream INTEGER, name TEXT, count INTEGER NOT NULL, PRIMARY KEY (stream, name));
CREATE TABLE pieces (stream INTEGER, name TEXT, content BLOB NOT NULL, PRIMARY KEY (stream, name));
"""


def first_key(stream_number: int) -> int:
    """A row's key is this plus its seq or chunk number, so a stream's rows lie together and need no index."""
    return stream_number << SEQ_BITS


def id_hash(text_id: str) -> int:
    return zlib.crc32(text_id.encode()) >> 1
