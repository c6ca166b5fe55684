"""What `whisk train` saves: plain data, written as JSON and carried inside the settings."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

Probability = Annotated[float, Meta(gt=0, le=1)]
Count = Annotated[int, Meta(ge=1)]


class Trained(msgspec.Struct, frozen=True, tag_field="model"):
    format: Literal[1]


class Keyword(msgspec.Struct, frozen=True):
    words: tuple[str, ...]  # the keyword, then its other forms and its synonyms
    weight: float


class FilterModel(Trained, frozen=True, tag="filter"):
    """A text is relevant if the intercept, plus each weight times log(1 + uses of its words), is above zero."""

    intercept: float
    keywords: tuple[Keyword, ...]


class HmmModel(Trained, frozen=True, tag="hmm"):
    """Each pair is for a sentence that is out of the summary, then for one that is in it."""

    initial: tuple[Probability, Probability]
    transitions: tuple[tuple[Probability, Probability], tuple[Probability, Probability]]
    emissions: dict[str, Annotated[tuple[tuple[Probability, Probability], ...], Meta(min_length=1)]]  # by feature, bin


class BackgroundModel(Trained, frozen=True, tag="background"):
    texts: Count
    tokens: Count
    words: dict[str, tuple[Count, Count]]  # how many texts hold the word, and how often it occurs
