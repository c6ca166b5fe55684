"""The text inside the light markup that comments carry."""

import html
import re

from whisk_services.readers.values import Column

# Only real tag names, so that "a <b and c> d" or "<3" in a comment survives.
_BLOCKS = "p|div|br|hr|li|ul|ol|blockquote|pre|h[1-6]|table|tr"
_INLINE = "a|b|i|u|s|em|strong|span|code|font|img|sub|sup|small|del|strike|td|th|tbody|thead|html|body"
_ATTRIBUTES = r"(?:\s+[\w:-]+\s*=[^<>]*|\s*/?)>"
_BLOCK_TAG = re.compile(rf"</?(?:{_BLOCKS}){_ATTRIBUTES}", re.IGNORECASE)
_INLINE_TAG = re.compile(rf"</?(?:{_INLINE}){_ATTRIBUTES}|<!--[^<>]*-->", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:[A-Za-z]\w{1,30}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
_MARKDOWN_LINK = re.compile(r"\[([^\[\]\n]+)\] ?\((?:https?://|/)(?:[^\s()]|\([^\s()]*\))*\)")
_MARKDOWN_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3})(?=[^\s*])([^*\n]+)(?<=\S)\1(?![\w*])")
_CARRIES_HTML = 0.02  # of rows; below it, someone is only writing about HTML


def from_entities(text: str) -> str:
    # Whole entities only: html.unescape alone would also change the "&copy=1" of a link.
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text) if "&" in text else text


def from_html(text: str) -> str:
    if "<" in text:
        text = re.sub(r"\n{3,}", "\n\n", _INLINE_TAG.sub("", _BLOCK_TAG.sub("\n", text))).strip()
    return from_entities(text)


def from_markdown(text: str) -> str:
    if "](" in text or "] (" in text:
        text = _MARKDOWN_LINK.sub(r"\1", text)
    return _MARKDOWN_EMPHASIS.sub(r"\2", text) if "*" in text else text


def carries_html(column: Column) -> bool:
    sample = [value for value in column[:1000] if isinstance(value, str) and value]
    marked = sum(any(mark.search(value) for mark in (_BLOCK_TAG, _INLINE_TAG, _ENTITY)) for value in sample)
    return marked > _CARRIES_HTML * len(sample)
