"""ROUGE-1 to 4, L and SU4 (Lin, 2004). On English text, ROUGE-N and L equal the rouge-score package's."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, lru_cache
from statistics import fmean
from typing import NamedTuple

MEASURES = ("1", "2", "3", "4", "L", "SU4")
MAX_SKIP = 4

# rouge-score drops every letter outside a-z, which leaves nothing of most languages. Han and kana count one by one.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])+")


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float


def rouge(
    summary: str, references: Sequence[str], *, measures: Sequence[str] = MEASURES, stop_words: Collection[str] = ()
) -> dict[str, Score]:
    """Each measure's scores on stems, from 0 to 1, averaged over the references."""
    found, *wanted = (tokens(text, stop_words=stop_words) for text in (summary, *references))
    return {measure: mean_score(_compare(measure, found, each) for each in wanted) for measure in measures}


def mean_score(scores: Iterable[Score]) -> Score:
    return Score(*map(fmean, zip(*scores, strict=True)))


def tokens(text: str, stem: bool = True, stop_words: Collection[str] = ()) -> list[str]:
    words = [word for word in _TOKEN.findall(text.lower()) if word not in stop_words]
    return [_stemmer()(word) if len(word) > 3 else word for word in words] if stem else words


@cache
def _stemmer() -> Callable[[str], str]:
    from nltk.stem.porter import PorterStemmer

    return lru_cache(maxsize=100_000)(PorterStemmer().stem)


def _compare(measure: str, found: list[str], wanted: list[str]) -> Score:
    if measure == "L":
        return _score(_longest_common_subsequence(found, wanted), len(found), len(wanted))
    ours, theirs = (_skip_grams(each) if measure == "SU4" else _grams(each, int(measure)) for each in (found, wanted))
    return _score((ours & theirs).total(), ours.total(), theirs.total())


def _score(shared: int, found: int, wanted: int) -> Score:
    return Score(shared / max(found, 1), shared / max(wanted, 1), 2 * shared / max(found + wanted, 1))


def _grams(words: list[str], size: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(words[i:] for i in range(size)), strict=False))


def _skip_grams(words: list[str]) -> Counter[tuple[str, ...]]:
    """Single words, and ordered pairs with at most four words between them."""
    grams = _grams(words, 1)
    for distance in range(1, MAX_SKIP + 2):
        grams.update(zip(words, words[distance:], strict=False))
    return grams


def _longest_common_subsequence(first: list[str], second: list[str]) -> int:
    """Keeps a whole row of the usual table as the bits of one integer: a zero is where the row's value rises."""
    places: dict[str, int] = {}
    for place, word in enumerate(first):
        places[word] = places.get(word, 0) | 1 << place
    row = ones = (1 << len(first)) - 1
    for word in second:
        matches = row & places.get(word, 0)
        row = ((row + matches) | (row - matches)) & ones
    return len(first) - row.bit_count()
