"""Named entities, found by their shape, and re-ranking by how often they are named."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whisk_core.text.languages import stop_words

KINDS = ("name", "date", "amount", "number")

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?"
    r"|Nov(?:ember)?|Dec(?:ember)?)\b"
)
_YEAR = r"(?:1[5-9]|20)\d\d\b"
_NUMBER = r"\d+(?:[.,]\d+)*(?: (?:[mMbB]|[tT]r)illion\b)?"
_CAPITALIZED = r"(?:(?:[A-Z]\.){2,}|[A-ZÀ-ÖØ-ÞΑ-ΩА-Я][^\W_]+(?:-[^\W\d_]+)*)"
_ENTITY = re.compile(
    rf"(?<![\w'’])(?:(?P<date>(?:\d\d? )?{_MONTH}(?:\.? \d\d?(?:st|nd|rd|th)?\b)?(?:,? {_YEAR})?|{_YEAR}"
    r"|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b)"
    rf"|(?P<amount>[$€£¥] ?{_NUMBER}|{_NUMBER} ?(?:%|per ?cent\b))"
    rf"|(?P<number>{_NUMBER})"
    rf"|(?P<name>{_CAPITALIZED}(?: (?:of (?:the )?)?(?!{_MONTH}){_CAPITALIZED}){{0,7}}))"
)
_WORD_BEFORE = re.compile(r"[\w,;] ?[ (]$")


class Entity(NamedTuple):
    kind: str
    name: str  # in lower case


def find_entities(sentences: Sequence[str]) -> list[set[Entity]]:
    """Each sentence's entities. A lone capitalized word that opens one counts if it is a name elsewhere."""
    common = stop_words("en")
    found: list[set[Entity]] = []
    doubtful: list[tuple[int, Entity]] = []
    for index, sentence in enumerate(sentences):
        found.append(set())
        shouting = sentence.isupper()
        for match in _ENTITY.finditer(sentence):
            kind, words = match.lastgroup or "", match[0].lower().split()
            if kind != "name":
                found[-1].add(Entity(kind, " ".join(words)))
                continue
            opens = not _WORD_BEFORE.search(sentence, max(match.start() - 3, 0), match.start())
            while words and words[0] in common and (opens or len(words) == 1):
                del words[0]
                opens = False
            if words and (shouting or (opens and len(words) == 1)):
                doubtful.append((index, Entity(kind, " ".join(words))))
            elif words:
                found[-1].add(Entity(kind, " ".join(words)))
    known = set().union(*found)
    for index, entity in doubtful:
        if entity in known:
            found[index].add(entity)
    return found


def entity_frequencies(sentences: Sequence[str], corpus: Sequence[str] = ()) -> np.ndarray:
    """For each sentence, how often its entities are named in `corpus`, or else in all the sentences."""
    found = find_entities([*sentences, *corpus])
    named = Counter(entity for each in (found[len(sentences) :] or found) for entity in each)
    return np.array([sum(named[entity] for entity in each) for each in found[: len(sentences)]], float)


def mix(scores: np.ndarray, frequencies: np.ndarray, weight: float) -> np.ndarray:
    """Give entity frequencies the share `weight` of the scores, which keep their scale."""
    top = np.abs(scores).max(initial=0) or 1
    return (1 - weight) * scores + weight * top * frequencies / max(frequencies.max(initial=0), 1)
