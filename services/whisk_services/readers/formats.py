"""Which format a source is in, from its first bytes and its name, and who reads that format."""

import importlib
import re
from collections.abc import Callable, Iterator
from pathlib import PurePath

from whisk_schemas.inputs import Texts
from whisk_services.readers.limits import NothingToReadError
from whisk_services.readers.notes import note
from whisk_services.readers.options import ReadOptions
from whisk_services.readers.source import Source

_READERS = {
    "jsonl": "json_lines.read",
    "json": "json_documents.read",
    "csv": "delimited.read",
    "xlsx": "workbooks.read",
    "parquet": "parquet.read",
    "lines": "plain.read_lines",
    "document": "plain.read_document",
    "subtitles": "subtitles.read",
    "transcript": "transcripts.read",
    "warc": "web.read_warc",
    "html": "web.read_page",
    "xml": "xml_records.read",
}
_SUFFIXES = {
    **dict.fromkeys((".jsonl", ".ndjson", ".jsonlines", ".jl"), "jsonl"),
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv"), "csv"),
    **dict.fromkeys((".vtt", ".srt", ".sbv"), "subtitles"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".xml", ".sgm", ".sgml", ".rss", ".atom"), "xml"),
    ".json": "json",
}
_REFUSED = {
    b"%PDF-": "a PDF; save its text first, for example with pdftotext",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file; save it as .xlsx or .csv",
    b"SQLite format 3": "a SQLite database; export a table as CSV",
    b"{\\rtf": "rich text; save it as plain text",
    b"ARROW1": "an Arrow or Feather file; save it as Parquet",
    b"version https://git-lfs": "only a Git LFS pointer; fetch the file itself with git lfs pull",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"GIF8": "a picture",
}
_WIDE_TEXT = re.compile(rb"\xff\xfe|\xfe\xff|\0\0\xfe\xff|(?:[^\0]\0){2}|(?:\0[^\0]){2}")


def reader_of(kind: str) -> Callable[[Source, ReadOptions], Iterator[Texts]]:
    module, function = _READERS[kind].split(".")
    return getattr(importlib.import_module(f"{__package__}.{module}"), function)


def binary_format(source: Source) -> str | None:
    head = source.head
    if head.startswith((b"PK\3\4", b"PK\5\6")):
        return _zip_format(source)
    if head[257:262] == b"ustar" and b"\0" in head[:257]:
        return "tar"
    if head.startswith(b"PAR1\x15"):
        return "parquet"
    if re.match(rb"\s*WARC/\d", head):
        return "warc"
    return None


def _zip_format(source: Source) -> str:
    first = source.head[30:80]
    if first.startswith((b"[Content_Types]", b"_rels/", b"docProps/", b"xl/", b"word/", b"mimetype")):
        if b"xl/" in source.head or source.name.lower().endswith((".xlsx", ".xlsm")):
            return "xlsx"
        raise NothingToReadError(f"{source.name}: this kind of document is not read; save it as .xlsx, .csv or .txt")
    return "zip"


def text_format(source: Source, options: ReadOptions, *, live: bool, several: bool) -> str:
    for mark, what in _REFUSED.items():
        if source.head.startswith(mark):
            raise NothingToReadError(f"{source.name}: this is {what}")
    start = source.head[:2048]
    if len(re.findall(rb"[\0-\x08]", start)) > 2 + len(start) / 100 and not _WIDE_TEXT.match(start):
        raise NothingToReadError(f"{source.name}: this is not text, or any format that whisk reads")
    suffixes = (_SUFFIXES.get(suffix) for suffix in reversed(PurePath(source.name.lower()).suffixes[-2:]))
    named = next(filter(None, suffixes), None)
    # JSON is UTF-8 by its standard, which spares the main input the search for an encoding.
    head = source.head_text() if _WIDE_TEXT.match(start) else source.head[:65536].decode("utf-8-sig", "replace")
    head = head.lstrip()
    if re.match(r'\{\s*["}]', head) and named != "jsonl":
        first, _, rest = head.partition("\n") if "\n" in head else head.partition("\r")
        # One line alone may be a whole document, unless more are to come.
        lined = rest.lstrip().startswith("{") or first.rstrip().endswith("}") if rest.strip() else live
        return "jsonl" if lined and first.strip() != "{" and not first.rstrip().endswith("[") else "json"
    if named in ("jsonl", "json"):
        return "json" if re.match(r"\[\s*[\[{]|\{\s*\n", head) else named
    if named == "csv":
        return named
    return _marked_format(head) or named or _plain_format(source, options, several and not live)


def _marked_format(head: str) -> str | None:
    if re.match(r'(window\.[\w.]+ = )?\[\s*(\{\s*"|"|\[|\]\s*$)', head):
        return "json"
    if re.match(r"WEBVTT|(\d+\s+)?[\d:]+[.,]\d+ *--> *\d", head):
        return "subtitles"
    if head.startswith("<") and re.search(r"<!doctype html|<html[\s>]", head[:2000], re.IGNORECASE):
        return "html"
    if re.match(r"<(\?xml|!doctype|doc[\s>]|reuters|rss|feed)", head, re.IGNORECASE):
        return "xml"
    if len(re.findall(r'^\{".*\}\r?$', head, re.MULTILINE)) > head.count("\n") / 2 + 1:  # under a broken first line
        return "jsonl"
    return None


def _plain_format(source: Source, options: ReadOptions, may_be_document: bool) -> str:
    from whisk_services.readers import delimited, transcripts

    head = source.head_text()
    if options.delimiter or options.text_columns or options.header:
        return "csv"
    if delimited.is_table(head):
        return "csv"
    if transcripts.is_transcript(head):
        note(source.name, "read as a transcript; --input-format lines reads one text a line")
        return "transcript"
    lines = head.strip().splitlines()
    if may_be_document and sum(not line.strip() for line in lines) > len(lines) / 8:
        note(source.name, "has paragraphs, so read as one text; --input-format lines reads one text a line")
        return "document"
    return "lines"
