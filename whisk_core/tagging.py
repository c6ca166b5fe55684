"""NLTK's trained models: the part-of-speech tagger and the sentence splitter. The default method needs neither."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from whisk_schemas.errors import WhiskError

INSTALL_COMMAND = "whisk models install"


@dataclass(frozen=True)
class Model:
    package: str  # its name on NLTK's data server
    purpose: str


MODELS = {
    "tagger": Model("averaged_perceptron_tagger_eng", "parts of speech, for opinosis, spork and --tag-pos"),
    "tokenizer": Model("punkt_tab", "NLTK's sentence splitter, for --tokenizer nltk and the presets"),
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


def tag_sentences(sentences: Iterable[Sequence[str]]) -> list[tuple[str, ...]]:
    """A Penn Treebank tag for each word of each English sentence."""
    return [_tags(tuple(words)) for words in sentences]


@lru_cache(50_000)  # a live stream brings the same sentences at each tick
def _tags(words: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(tag for _, tag in require("tagger").tag(list(words)))
