"""Parts of speech, and NLTK's trained models. Nothing needs those models unless it is asked to use NLTK."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from whisk_schemas.errors import WhiskError

INSTALL_COMMAND = "whisk models install"
_CONTRACTION = re.compile(r"(.+)(n't|'re|'ve|'ll|'d|'m|'s)", re.IGNORECASE)
_BEFORE_IS = frozenset(("it", "that", "there", "here", "he", "she", "what", "who"))


@dataclass(frozen=True)
class Model:
    package: str  # its name on NLTK's data server
    purpose: str


MODELS = {
    "tagger": Model("averaged_perceptron_tagger_eng", "NLTK's part-of-speech tagger, for --tagger nltk"),
    "tokenizer": Model("punkt_tab", "NLTK's sentence splitter, for --tokenizer nltk"),
}


@cache
def require(name: str) -> Any:
    """Load one of `MODELS`, or say how to get it."""
    from nltk.tag.perceptron import PerceptronTagger
    from nltk.tokenize.punkt import PunktTokenizer

    try:
        return {"tagger": PerceptronTagger, "tokenizer": PunktTokenizer}[name]()
    except (LookupError, OSError, ValueError):
        raise WhiskError(f"the {name} model is not installed; get it with: {INSTALL_COMMAND}") from None


def tag_sentences(sentences: Iterable[Sequence[str]], tagger: str = "lexicon") -> list[tuple[str, ...]]:
    """A Penn Treebank tag for each word of each English sentence. A contraction gets the tag of its verb.

    `lexicon` gives each word its usual tag, from the list that comes with TextBlob. `nltk` also reads the context.
    """
    if tagger == "nltk":
        return [_tags_in_context(tuple(words)) for words in sentences]
    return [tuple(map(_usual_tag, words)) for words in sentences]


@lru_cache(100_000)
def _usual_tag(word: str) -> str:
    lexicon, find_tags = _lexicon()
    parts, main = _split(word if word == "I" or word.lower() not in lexicon else word.lower())
    return find_tags(parts, lexicon=lexicon)[main][1]


@cache
def _lexicon() -> tuple[dict[str, str], Any]:
    from textblob.en import lexicon, parser

    return dict(lexicon.items()), parser.find_tags  # TextBlob's own dictionary checks at each use that it is loaded


@lru_cache(50_000)  # a live stream brings the same sentences at each tick
def _tags_in_context(words: tuple[str, ...]) -> tuple[str, ...]:
    tokens: list[str] = []
    places = []
    for parts, main in map(_split, words):
        places.append(len(tokens) + main)
        tokens += parts
    tagged = require("tagger").tag(tokens)
    return tuple(tagged[place][1] for place in places)


def _split(word: str) -> tuple[list[str], int]:
    """A word in the pieces that taggers know, and which piece speaks for it."""
    match = _CONTRACTION.fullmatch(word.replace("’", "'"))
    if not match:
        return [word], 0
    head, ending = match[1].lower(), match[2].lower()
    if ending == "'s":
        return ([head, "is"], 1) if head in _BEFORE_IS else ([match[1], ending], 0)
    return [head, ending], int(ending != "n't")
