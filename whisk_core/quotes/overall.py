"""The overall summary: the candidates that best cover the word graphs of all themes together.

Each theme sends the heaviest terms of its graph along with its candidates, so that no text is read again here.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from whisk_core.methods import Offers
from whisk_core.quotes.coverage import Gist, Sentences, Terms, chances, shares_of
from whisk_core.quotes.reading import number
from whisk_core.quotes.spans import clipped, word_count
from whisk_core.text.characters import word_keys
from whisk_schemas.settings import Settings
from whisk_schemas.stages import UNTHEMED
from whisk_schemas.summary import Quote

_GRAPH = "graph/1"  # rows are stored with the candidates, so another layout needs another name
_ROW = np.dtype(
    [("key", "<u8"), ("count", "<f4"), ("opening", "<f4"), ("worth", "<f4"), ("content", "?"), ("turning", "?")]
)
_HEAVIEST = 300
_MOST_CANDIDATES = 600  # from the largest themes; more with a larger budget
_MOST_SPEAKERS = 40
_LENGTH_POWERS = (1.1, 0.85, 0.6)  # greedy choice can strand words, so short and long quotes each get a try
_ROUNDS = 4
_WORDS_A_BREAK = 3  # what it costs a reader to start on one more quote
_SAME_SOURCE = 0.9  # for each quote already taken from its theme, or where there is only one, from its text
_SIZE_POWER = 0.1
_LEFTOVER = 0.9
_FEWEST_LEFTOVERS = 0.1  # of the texts: fewer are strays, which a summary can do without
_WORST_MERIT = 0.5  # of the best: words are better left unspent than spent on filler
_OPENING_SHARE = 0.3


def pack_sentence(keys: np.ndarray, merit: float) -> dict[str, Any]:
    return {"terms": keys.astype("<u8").tobytes(), "merit": merit}


def pack_theme(
    terms: Terms, offered: list[np.ndarray], authors: Sequence[str | None], opening: slice | None
) -> dict[str, Any]:
    kept = np.ones(len(terms.keys), np.bool_)
    if len(kept) > _HEAVIEST:
        weight = terms.counts * terms.worth
        kept = weight > np.partition(weight, -_HEAVIEST)[-_HEAVIEST]
        for used in offered:
            kept[used] = True
    at = np.flatnonzero(kept)
    rows = np.zeros(len(at), _ROW)
    rows["key"], rows["count"] = terms.keys[at], terms.counts[at]
    rows["worth"], rows["content"], rows["turning"] = terms.worth[at], terms.content[at], terms.turning[at]
    if opening:
        used = terms.of_tokens[opening]
        rows["opening"] = np.bincount(used.ravel(), minlength=len(kept))[at] / len(used)
    speakers = list(dict.fromkeys(filter(None, authors)))
    return {
        _GRAPH: rows.tobytes(),
        "tokens": terms.tokens,
        "unit": terms.unit,
        "turns": len(authors) - authors.count(None),
        "speakers": word_keys(speakers[:_MOST_SPEAKERS]).tolist() if speakers else [],
    }


def select(offers: Offers, settings: Settings) -> list[Quote]:
    """Candidates of another method, left from before the settings changed, are passed over."""
    offers = [(counts, found) for counts, found in offers if _GRAPH in found.payload]
    room = _MOST_CANDIDATES + settings.words
    # The leftovers come last, yet may be most of the stream.
    offers = sorted(offers, key=lambda offer: -offer[0].distinct)
    before = accumulate((len(found.candidates) for _, found in offers), initial=0)
    offers = [offer for offer, count in zip(offers, before, strict=False) if count < room]
    candidates = [candidate for _, found in offers for candidate in found.candidates]
    if not candidates or not settings.words:
        return []

    rows = np.frombuffer(b"".join(found.payload[_GRAPH] for _, found in offers), _ROW)
    packed = [candidate.payload["terms"] for candidate in candidates]
    # Every candidate's terms are among its theme's rows, which therefore take all the numbers.
    numbers, places = number(np.concatenate([rows["key"], np.frombuffer(b"".join(packed), "<u8")]))
    shares = _shares(rows, numbers[: len(rows)], [found.payload for _, found in offers])
    chance = chances(shares, rows["worth"][places], rows["content"][places], settings.words)

    ends = np.cumsum([0, *map(len, packed)]) // 8
    words = np.array([word_count(candidate.quote.text) for candidate in candidates])
    # Chinese has no spaces to count, and its summary should still be about as long to read.
    costs = np.maximum(words, np.minimum(np.diff(ends) // 3, settings.words))
    offered = [len(found.candidates) for _, found in offers]
    themes = np.repeat([counts.id for counts, _ in offers], offered)
    sources = themes if len(offers) > 1 else np.array([candidate.seq for candidate in candidates])
    sentences = Sentences(numbers[len(rows) :].astype(np.int32), ends[:-1], ends[1:], costs, sources)
    merits = np.array([each.payload["merit"] for each in candidates])
    merits[merits < _WORST_MERIT * merits.max(where=costs <= settings.words, initial=0)] = 0

    texts = sum(counts.distinct for counts, _ in offers)
    sizes = np.repeat([max(counts.distinct, 1) for counts, _ in offers], offered)
    merits *= (
        np.where(themes == UNTHEMED, _LEFTOVER * (sizes >= _FEWEST_LEFTOVERS * texts), 1)
        * (sizes / sizes.max()) ** _SIZE_POWER
    )

    chosen = _choose(sentences, chance, rows[places], merits, settings.words)
    return [candidates[index].quote for index in chosen] or [clipped(candidates[0].quote, settings.words)]


def _choose(sentences: Sentences, chance: np.ndarray, rows: np.ndarray, merits: np.ndarray, words: int) -> list[int]:
    def attempt(power: float) -> tuple[float, list[int]]:
        appeal = merits / (sentences.costs + _WORDS_A_BREAK) ** power
        chosen, gains = sentences.cover(chance, chance, appeal, words, budget=words, again=_SAME_SOURCE)
        return float(np.dot(gains, merits[chosen])), chosen

    # Common words are worth saying twice, so a near-copy can win a place. It is struck off and the choice made again.
    for _ in range(_ROUNDS):
        _, chosen = max(map(attempt, _LENGTH_POWERS))
        said: dict[int, Gist] = {}
        for index in chosen:
            if (own := sentences.gist(index, rows["content"], rows["turning"])).repeats(said.values()):
                merits[index] = 0
            else:
                said[index] = own
        if len(said) == len(chosen):
            break
    return list(said)


def _shares(rows: np.ndarray, numbers: np.ndarray, payloads: list[dict[str, Any]]) -> np.ndarray:
    """Each term's share of the stream's tokens. Where a few speakers take turns, the opening counts for more."""
    counts = np.bincount(numbers, rows["count"])
    unit = sorted(payload["unit"] for payload in payloads)[len(payloads) // 2]
    shares = shares_of(counts, unit, sum(payload["tokens"] for payload in payloads))
    speakers = {speaker for payload in payloads for speaker in payload["speakers"]}
    if len(speakers) * 3 < sum(min(payload["turns"], 2 * _MOST_SPEAKERS) for payload in payloads):
        recurs = counts / (counts + 4 * unit)  # housekeeping is not spoken of again
        shares += _OPENING_SHARE * recurs * np.bincount(numbers, rows["opening"])
    return shares
