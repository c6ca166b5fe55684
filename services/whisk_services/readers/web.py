"""Web pages and crawls, reduced to their articles."""

import hashlib
import logging
import re
import warnings
import zlib
from collections.abc import Iterator
from email.message import Message
from itertools import count
from typing import Any

import chardet

from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Rejection, Text, Texts
from whisk_services.readers.batches import in_batches
from whisk_services.readers.limits import BLOCK_BYTES, ERROR_PAGE, MAX_META_CHARACTERS, MAX_ROW_SIZE, TOO_LONG
from whisk_services.readers.options import ReadOptions
from whisk_services.readers.source import Source
from whisk_services.readers.times import moment

with warnings.catch_warnings(action="ignore"):  # about proxies, for downloads that whisk never makes
    import trafilatura

log = logging.getLogger(__name__)
logging.getLogger("trafilatura").setLevel(logging.CRITICAL)
logging.getLogger("htmldate").setLevel(logging.CRITICAL)

_ERROR_WORDS = re.compile(
    r"\b(?:error [45]\d\d|[45]0\d (?:error|not found|forbidden|bad gateway|service)|page (?:was )?not found"
    r"|page (?:\w+ ){0,5}(?:cannot|could not|can.t|couldn.t) be found|access denied|just a moment\.\.\."
    r"|enable (?:javascript|cookies)|are you a robot"
    r"|seite nicht gefunden|page introuvable|página no encontrada)|^404\b",
    re.IGNORECASE,
)
_ERROR_PAGE_CHARACTERS = 600
_REMEMBERED_PARAGRAPHS = 200_000
_MAX_TAGS = 100_000


def read_page(source: Source, options: ReadOptions) -> Iterator[Texts]:
    content = source.file().read(MAX_ROW_SIZE + 1)
    return in_batches([_article(content, options.encoding, source.name, source.name)], options)


def read_warc(source: Source, options: ReadOptions) -> Iterator[Texts]:
    return in_batches(_without_repeats(_pages(source, options.encoding)), options)


def _pages(source: Source, encoding: str | None) -> Iterator[Text | Rejection]:
    from warcio.archiveiterator import WARCIterator
    from warcio.exceptions import ArchiveLoadFailed
    from warcio.statusandheaders import StatusAndHeadersParserException

    records = WARCIterator(source.file())
    for number in count(1):
        try:
            record = next(records, None)
        except (ArchiveLoadFailed, StatusAndHeadersParserException, EOFError, zlib.error, AttributeError) as error:
            raise _damaged(source, number) from error
        if record is None:
            return
        if record.rec_type is None:
            raise _damaged(source, number)
        if record.rec_type in ("response", "resource", "conversion") and (page := _page(record, source.name, encoding)):
            yield page


def _damaged(source: Source, number: int) -> WhiskError:
    cause = "the file is cut short, or was saved as text, which changes its records' lengths"
    return WhiskError(f"{source.name}, record {number}: no whole WARC header here; {cause}")


def _page(record: Any, source: str, encoding: str | None) -> Text | Rejection | None:
    """None for what was never meant to be read: redirects, pictures, scripts."""
    address = record.rec_headers.get_header("WARC-Target-URI") or ""
    header = Message()
    header["Content-Type"] = (record.http_headers or record.rec_headers).get_header("Content-Type") or "text/html"
    plain = record.rec_type == "conversion" and header.get_content_type() == "text/plain"
    status = record.http_headers.get_statuscode() if record.http_headers else "200"
    if not (plain or "html" in header.get_content_type()) or status.startswith("3") or address.endswith("/robots.txt"):
        return None
    where = f"{source}, {address}"
    if not status.startswith("2"):
        return Rejection(ERROR_PAGE, f"{where}: HTTP status {status}")
    content = record.content_stream().read(MAX_ROW_SIZE + 1)
    if len(content) <= MAX_ROW_SIZE and _is_cut_short(record):
        log.warning("%s: the file ends before this page's stated length, so some may be missing", where)
    if plain:
        return Text(content.decode(errors="replace").replace("\n", "\n\n").strip(), address)
    # Servers say Latin-1 when nobody has set them up, so only UTF-8 is taken on their word.
    return _article(content, encoding or ("utf-8" if header.get_content_charset() == "utf-8" else None), address, where)


def _is_cut_short(record: Any) -> bool:
    while record.raw_stream.read(BLOCK_BYTES):  # a packed page can end before its record does
        pass
    return getattr(record.raw_stream, "limit", 0) > 0


def _article(content: bytes, encoding: str | None, address: str, where: str) -> Text | Rejection:
    if len(content) > MAX_ROW_SIZE or content.count(b"<") > 2 * _MAX_TAGS:
        return Rejection(TOO_LONG, f"{where}: over {MAX_ROW_SIZE >> 20} MB or {_MAX_TAGS:,} elements")
    # All of it is judged, since a page's first accent can come after any amount of script.
    encoding = encoding or chardet.detect(content, max_bytes=MAX_ROW_SIZE, prefer_superset=True)["encoding"]
    page = content.decode(encoding or "utf-8", "replace")
    tree = trafilatura.load_html(page if "<html" in page[:2000].lower() else f"<html><body>{page}</body></html>")
    if tree is None:
        return Text("", address)
    heading = tree.findtext(".//title") or ""
    for element in tree.iter("table", "tbody", "tr", "td", "th"):  # older sites lay the whole page out in tables
        element.tag = "div"
    found: Any = trafilatura.bare_extraction(
        tree,
        include_comments=False,
        with_metadata=True,
        date_extraction_params={"extensive_search": False, "original_date": True, "max_date": "2100-01-01"},
    )
    lines = (line.strip() for line in (found.text or "").split("\n")) if found else ()
    text = "\n\n".join(dict.fromkeys(filter(None, lines)))
    if len(text) < _ERROR_PAGE_CHARACTERS and (error := _ERROR_WORDS.search(f"{heading}\n{text}")):
        return Rejection(ERROR_PAGE, f"{where}: the page says {error[0]!r}")
    if not found:
        return Text("", address)
    facts = {"title": found.title, "site": found.sitename}
    meta = {name: value[:MAX_META_CHARACTERS] for name, value in facts.items() if value}
    return Text(text, address, found.author, moment(found.date), meta=meta or None)


def _without_repeats(pages: Iterator[Text | Rejection]) -> Iterator[Text | Rejection]:
    """Drop paragraphs that a site has shown before. A page made mostly of them is a copy, and is counted as one."""
    seen: dict[bytes, None] = {}
    for page in pages:
        if isinstance(page, Text):
            site = (page.id or "").partition("//")[2].partition("/")[0]
            paragraphs = {_digest(site, paragraph): paragraph for paragraph in page.text.split("\n\n")}
            fresh = "\n\n".join(paragraph for key, paragraph in paragraphs.items() if key not in seen)
            if len(fresh) > len(page.text) / 5:
                page.text = fresh
            if len(seen) > _REMEMBERED_PARAGRAPHS:
                seen = dict.fromkeys(list(seen)[_REMEMBERED_PARAGRAPHS // 2 :])
            seen |= dict.fromkeys(paragraphs)
        yield page


def _digest(site: str, paragraph: str) -> bytes:
    return hashlib.blake2b(f"{site} {paragraph}".encode(), digest_size=8).digest()
