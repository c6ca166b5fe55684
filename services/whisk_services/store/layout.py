"""The tables. A change to anything here needs a new FORMAT_VERSION and a way to open the older one."""

import zlib

APPLICATION_ID = 0x5748534B  # "WHSK"
FORMAT_VERSION = 1
SEQ_BITS = 40
LAST_SEQ = (1 << SEQ_BITS) - 1

TABLES = """
CREATE TABLE marks (name TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE streams (number INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE summaries (stream INTEGER PRIMARY KEY, version INTEGER NOT NULL, overview BLOB, json BLOB);
CREATE TABLE texts (
    key INTEGER PRIMARY KEY, id TEXT NOT NULL, author TEXT, time REAL, score REAL, parent TEXT, meta BLOB,
    text TEXT NOT NULL
);
CREATE TABLE theme_chunks (key INTEGER PRIMARY KEY, cells BLOB NOT NULL);
CREATE TABLE id_chunks (key INTEGER PRIMARY KEY, cells BLOB NOT NULL);
CREATE TABLE events (key INTEGER PRIMARY KEY, label TEXT NOT NULL, json BLOB NOT NULL);
CREATE TABLE fields (stream INTEGER, name TEXT, count INTEGER NOT NULL, PRIMARY KEY (stream, name));
CREATE TABLE pieces (stream TEXT, name TEXT, value BLOB NOT NULL, PRIMARY KEY (stream, name));
"""


def first_key(stream_number: int) -> int:
    """A row's key is this plus its seq, chunk or event number, so a stream's rows lie together and need no index."""
    return stream_number << SEQ_BITS


def id_hash(text_id: str) -> int:
    return zlib.crc32(text_id.encode()) >> 1
