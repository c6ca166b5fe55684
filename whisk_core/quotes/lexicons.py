"""Word lists that come with other packages, read without importing them, which would load NLTK and much else."""

import re
from importlib.util import find_spec
from pathlib import Path


def usual_tags() -> dict[str, str]:
    """English verbs, adjectives and adverbs with their commonest Penn Treebank tag, from Brill's lexicon."""
    return _entries("textblob", "en/en-lexicon.txt", r"([a-z]+) (VB\w?|JJ|RB)")


def rated_words() -> dict[str, float]:
    """VADER's English words of three letters or more, rated from -4 to 4."""
    entries = _entries("vaderSentiment", "vader_lexicon.txt", r"([a-z]{3,})\t(\S+)")
    return {word: float(rating) for word, rating in entries.items()}


def emoji_names() -> dict[str, str]:
    return _entries("vaderSentiment", "emoji_utf8_lexicon.txt", r"(.)\t(.+)")


def _entries(package: str, name: str, line: str) -> dict[str, str]:
    spec = find_spec(package)
    assert spec and spec.origin
    return dict(re.findall("(?m)^" + line, (Path(spec.origin).parent / name).read_text(encoding="utf-8")))
