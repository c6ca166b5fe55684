"""XML that lists records: RSS and Atom feeds, Stack Exchange dumps, database exports."""

import io
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Texts
from whisk_services.readers import newswire
from whisk_services.readers.batches import in_chunks
from whisk_services.readers.limits import BLOCK_BYTES, MAX_NESTING, MAX_ROW_SIZE, NothingToReadError
from whisk_services.readers.markup import from_html
from whisk_services.readers.nested import NestedReader
from whisk_services.readers.options import ReadOptions
from whisk_services.readers.source import Source

_FEEDS = {"rss": "item", "RDF": "item", "feed": "entry"}


def read(source: Source, options: ReadOptions) -> Iterator[Texts]:
    if newswire.is_newswire(source.head_text()):
        yield from newswire.read(source, options)
        return
    reader = NestedReader(source.name, options)
    count = 0
    for chunk in in_chunks(_records(source), lambda record: len(str(record))):
        yield from reader.batches(chunk, lambda index, count=count: f"{source.name}, record {count + index + 1}")  # type: ignore[misc]
        count += len(chunk)


def _records(source: Source) -> Iterator[dict[str, Any]]:
    try:
        root, tag = _record_tag(source)
        file = source.file()
        parents: list[Element] = []
        inside, last_end = 0, 0
        for event, element in iterparse(file, ("start", "end")):
            if event == "start":
                parents.append(element)
                inside += _tag(element) == tag
            else:
                parents.pop()
                inside -= _tag(element) == tag
                if not inside and _tag(element) == tag:
                    record = _value(element)
                    record = record if isinstance(record, dict) else {"text": record}
                    yield _feed_entry(record) if root in _FEEDS else record
                if not inside and parents:
                    del parents[-1][:1]
            last_end = last_end if inside else file.tell()
            if len(parents) > MAX_NESTING // 2 or file.tell() - last_end > MAX_ROW_SIZE + BLOCK_BYTES:
                raise WhiskError(f"{source.name}: a record is over {MAX_ROW_SIZE >> 20} MB or {MAX_NESTING // 2} deep")
    except DefusedXmlException as error:
        raise WhiskError(f"{source.name}: XML that declares entities of its own is not read") from error
    except (ParseError, LookupError, ValueError) as error:
        raise WhiskError(f"{source.name}: cannot be read as XML: {error}") from error


def _record_tag(source: Source) -> tuple[str, str]:
    """The root's tag, and the records': the commonest of those nearest the root that repeat."""
    counts: Counter[tuple[int, str]] = Counter()
    depth = 0
    with suppress(ParseError):  # the head ends anywhere
        for event, element in islice(iterparse(io.BytesIO(source.head), ("start", "end")), 20_000):
            if event == "start":
                counts[depth, _tag(element)] += 1
            depth += 1 if event == "start" else -1
    if not counts:
        raise NothingToReadError(f"{source.name}: cannot be read as XML")
    root = next(iter(counts))[1]
    _, tag = min(counts, key=lambda key: (counts[key] == 1, key[0], -counts[key]))
    return root, _FEEDS.get(root, tag)


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _value(element: Element) -> Any:
    own = (element.text or "").strip() or any((child.tail or "").strip() for child in element)
    if own or element.get("type") == "xhtml" or (len(element) and all(_tag(child) == "p" for child in element)):
        text = ("" if own else "\n\n").join(element.itertext()).strip()
        attributes = {name: value for name, value in element.items() if name in ("id", "author", "date")}
        return attributes | {"text": text} if "id" in attributes else text
    fields: dict[str, Any] = dict(element.items())
    children: dict[str, list] = {}
    for child in element:
        children.setdefault(_tag(child), []).append(_value(child))
    return fields | {name: each[0] if len(each) == 1 else each for name, each in children.items()} or ""


def _feed_entry(entry: dict[str, Any]) -> dict[str, Any]:
    def first(*names: str) -> str | None:
        found = (entry.get(name) for name in names)
        flat = (each.get("name") if isinstance(each, dict) else each for each in found)
        flat = (each[0] if isinstance(each, list) else each for each in flat)
        return next((each for each in flat if isinstance(each, str) and each), None)

    return {
        "text": from_html(first("encoded", "content", "description", "summary", "title") or ""),
        "id": first("guid", "id", "link"),
        "author": first("creator", "author"),
        "time": first("pubDate", "published", "date", "updated"),
        "title": first("title"),
        "rating": first("rating"),
    }
