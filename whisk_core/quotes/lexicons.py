"""Word lists that come with other packages, read without importing them, which would take longer than quoting does."""

import re
from importlib.util import find_spec
from pathlib import Path


def _read(package: str, name: str) -> str:
    spec = find_spec(package)
    assert spec and spec.origin
    return (Path(spec.origin).parent / name).read_bytes().decode()


def _columns(pattern: str, entries: str, separator: str) -> tuple[list[str], list[str]]:
    """The two sides of each match. A tuple for each would set off the garbage collector."""
    sides = separator.join(re.findall(pattern, entries)).split(separator)
    return sides[::2], sides[1::2]


def usual_tags() -> tuple[list[str], list[str]]:
    """English verbs, adjectives and adverbs, and the commonest Penn Treebank tag of each, from Brill's lexicon."""
    entries = _read("textblob", "en/en-lexicon.txt")
    return _columns(r"\n([a-z]++ (?:VB\w?|JJ|RB))", entries[entries.index("\na ") :], " ")


def rated_words() -> dict[str, float]:
    """VADER's English words of three letters or more, rated from -4 to 4."""
    words, ratings = _columns(r"\n([a-z]{3,}+\t[-\d.]++)", _read("vaderSentiment", "vader_lexicon.txt"), "\t")
    return dict(zip(words, map(float, ratings), strict=True))


def emoji_names() -> dict[str, str]:
    entries = "\n" + _read("vaderSentiment", "emoji_utf8_lexicon.txt")
    return dict(zip(*_columns(r"\n(.\t[^\r\n]++)", entries, "\t"), strict=True))
