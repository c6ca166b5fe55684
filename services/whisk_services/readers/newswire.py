"""Newswire in SGML or XML: TREC, DUC, Gigaword, Reuters, NITF."""

import re
from collections.abc import Iterator

from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Rejection, Text, Texts
from whisk_services.readers.batches import in_batches
from whisk_services.readers.limits import BAD_ENCODING, MAX_META_CHARACTERS, MAX_ROW_SIZE
from whisk_services.readers.markup import from_entities
from whisk_services.readers.options import ReadOptions
from whisk_services.readers.source import Source, is_undecoded
from whisk_services.readers.times import moment

# These collections are rarely well formed: bare ampersands, unclosed paragraphs, no root. So no parser is used.
_STORY = r"(?:DOC|REUTERS|newsitem|nitf)"
_START = re.compile(rf"<{_STORY}(?:\s[^<>]*)?>", re.IGNORECASE)
_END = re.compile(rf"</{_STORY}\s*>", re.IGNORECASE)
_TAG = re.compile(r"</?[A-Za-z][^<>]*>|<!--[^<>]*-->|<!\[CDATA\[|\]\]>")
_PARAGRAPH = re.compile(r"</?p(?:\s[^<>]*)?>|\n(?:[ \t]*\n|\t| {2,})", re.IGNORECASE)
_OWN_ID = re.compile(r'\s(?:id|newid|itemid|guid)="([^"]+)"', re.IGNORECASE)
_DATE = re.compile(r'\s(?:date|norm)="([^"]+)"')
_DATE_IN_ID = re.compile(r"(?<!\d)(?:19|20)\d\d[01]\d[0-3]\d(?!\d)")
_SIGN_OFF = re.compile(r"\s+Reuters?$", re.IGNORECASE)


def is_newswire(head: str) -> bool:
    return bool(_START.search(head) and re.search(r"<(?:text|body|contentSet)[\s>]", head, re.IGNORECASE))


def read(source: Source, options: ReadOptions) -> Iterator[Texts]:
    return in_batches(_stories(source), options)


def _stories(source: Source) -> Iterator[Text | Rejection]:
    rest, number = "", 0
    for block in source.text_blocks():
        *stories, rest = _END.split(rest + block)
        for number, story in enumerate(stories, number + 1):  # noqa: B020
            yield _story(story, f"{source.name}, story {number}")
        if len(rest) > MAX_ROW_SIZE:
            raise WhiskError(f"{source.name}, story {number + 1}: over {MAX_ROW_SIZE >> 20} MB")
    if _START.search(rest):
        yield _story(rest, f"{source.name}, story {number + 1}")


def _story(story: str, where: str) -> Text | Rejection:
    if is_undecoded(story):
        return Rejection(BAD_ENCODING, f"{where}: bytes of another encoding; name it with --encoding")
    start = _START.search(story)
    own_id = _OWN_ID.search(start[0]) if start else None
    name = _plain(_element(story, "DOCNO", "DOCID")) or (own_id[1] if own_id else None)
    title = _plain(_element(story, "HEADLINE", "HL1?", "TITLE", "HEAD") or "")
    # The body of a Reuters story is inside its text; elsewhere the text is inside the body.
    body = _element(story, r"body\.content", "TEXT", "BODY")
    body = _element(body, "BODY") or ("" if re.search("<TITLE>", body) else body)
    paragraphs = dict.fromkeys(filter(None, map(_plain, _PARAGRAPH.split(body.replace("\r\n", "\n")))))
    dates = [_plain(_element(story, "DATE_TIME", "DATE")), *_DATE.findall(story), *_DATE_IN_ID.findall(name or "")]
    return Text(
        _SIGN_OFF.sub("", "\n\n".join(paragraphs)) or title,
        name,
        re.sub(r"^By ", "", _plain(_element(story, "BYLINE", "AUTHOR")), flags=re.IGNORECASE) or None,
        next(filter(None, map(moment, dates)), None),
        meta={"title": title[:MAX_META_CHARACTERS]} if title else None,
    )


def _element(story: str, *names: str) -> str:
    """What is inside every element with the first of these names that occurs."""
    for name in names:
        parts = re.split(rf"<{name}(?:\s[^<>]*)?>", story, flags=re.IGNORECASE)[1:]
        if parts:
            return "\n\n".join(re.split(rf"</{name}>", part, maxsplit=1, flags=re.IGNORECASE)[0] for part in parts)
    return ""


def _plain(markup: str) -> str:
    return " ".join(from_entities(_TAG.sub("", markup)).split())
