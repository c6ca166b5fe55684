"""The overall summary: the candidates that best cover the word graphs of all themes together.

Each theme sends the heaviest terms of its graph along with its candidates, so that no text is read again here.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from whisk_core.methods import Offers
from whisk_core.quotes.coverage import Terms, chances, cover
from whisk_core.quotes.reading import number
from whisk_core.quotes.spans import clipped, word_count
from whisk_core.quotes.tune import P
from whisk_schemas.settings import Settings
from whisk_schemas.stages import UNTHEMED
from whisk_schemas.summary import Quote

_ROW = np.dtype([("key", "<u8"), ("count", "<f4"), ("opening", "<f4"), ("worth", "<f4"), ("kind", "u1")])
_HEAVIEST = 300
_MOST_CANDIDATES = 600  # from the largest themes; more with a larger budget
_MOST_SPEAKERS = 40
_LENGTH_POWERS = (1.1, 0.85, 0.6)  # greedy choice can strand words, so short and long quotes each get a try


def pack_sentence(keys: np.ndarray, merit: float) -> dict[str, Any]:
    return {"terms": keys.astype("<u8").tobytes(), "merit": merit}


def pack_theme(
    terms: Terms, offered: np.ndarray, authors: Sequence[str | None], opening: slice | None
) -> dict[str, Any]:
    kept = np.ones(len(terms.keys), np.bool_)
    if len(kept) > _HEAVIEST:
        weight = terms.counts * terms.worth
        kept = weight > np.partition(weight, -_HEAVIEST)[-_HEAVIEST]
        kept[offered] = True
    at = np.flatnonzero(kept)
    rows = np.zeros(len(at), _ROW)
    rows["key"], rows["count"], rows["worth"], rows["kind"] = (
        terms.keys[at],
        terms.counts[at],
        terms.worth[at],
        terms.kinds[at],
    )
    if opening:
        used = terms.of_tokens[opening]
        rows["opening"] = np.bincount(used.ravel(), minlength=len(kept))[at] / len(used)
    speakers = list(dict.fromkeys(filter(None, authors)))
    return {
        "graph": rows.tobytes(),
        "tokens": terms.tokens,
        "unit": terms.unit,
        "turns": len(authors) - authors.count(None),
        "speakers": speakers[:_MOST_SPEAKERS],
    }


def select(offers: Offers, settings: Settings) -> list[Quote]:
    """Candidates of another method, left from before the settings changed, are passed over."""
    offers = [(counts, found) for counts, found in offers if "graph" in found.payload]
    room = _MOST_CANDIDATES + settings.words
    # The leftovers come last, yet may be most of the stream.
    offers = sorted(offers, key=lambda offer: -offer[0].distinct)
    before = accumulate((len(found.candidates) for _, found in offers), initial=0)
    offers = [offer for offer, count in zip(offers, before, strict=False) if count < room]
    candidates = [candidate for _, found in offers for candidate in found.candidates]
    if not candidates or not settings.words:
        return []

    rows = np.frombuffer(b"".join(found.payload["graph"] for _, found in offers), _ROW)
    packed = [candidate.payload["terms"] for candidate in candidates]
    numbers, _ = number(np.concatenate([rows["key"], np.frombuffer(b"".join(packed), "<u8")]))
    chance = _chances(rows, numbers[: len(rows)], int(numbers.max()) + 1, offers, settings.words)
    terms = numbers[len(rows) :].astype(np.int32)
    ends = np.cumsum([0, *map(len, packed)]) // 8
    spans = np.stack([ends[:-1], ends[1:]], axis=1)

    themes = np.repeat([counts.id for counts, _ in offers], [len(found.candidates) for _, found in offers])
    merits = np.array([candidate.payload["merit"] for candidate in candidates]) * np.where(
        themes == UNTHEMED, P.left, 1
    )
    merits[merits < P.least * merits.max()] = 0  # better to leave words unspent than to spend them on filler
    words = np.array([word_count(candidate.quote.text) for candidate in candidates])
    # Chinese has no spaces to count, and its summary should still be about as long to read.
    costs = np.maximum(words, np.minimum(np.diff(ends) // 3, settings.words))

    def attempt(power: float) -> tuple[float, list[int]]:
        appeal, most = merits / costs**power, min(len(candidates), settings.words)
        chosen, gains = cover(
            terms, spans, chance, appeal, costs, budget=settings.words, most=most, sources=themes, again=P.again
        )
        return float(np.dot(gains, merits[chosen])), chosen

    _, chosen = max(map(attempt, _LENGTH_POWERS))
    if not chosen:
        return [clipped(candidates[0].quote, settings.words)]
    return [candidates[index].quote for index in chosen]


def _chances(rows: np.ndarray, numbers: np.ndarray, size: int, offers: Offers, words: int) -> np.ndarray:
    payloads = [found.payload for _, found in offers]
    tokens = sum(payload["tokens"] for payload in payloads)
    one = np.zeros(size, np.intp)
    one[numbers] = np.arange(len(numbers))
    own = one[numbers] == np.arange(len(numbers))
    counts = np.bincount(numbers, rows["count"], size)[numbers[own]]
    # A word used once says little of how often it would be used again.
    shares = np.maximum(counts - P.discount * min(payload["unit"] for payload in payloads), 0.1 * counts) / tokens
    speakers = {speaker for payload in payloads for speaker in payload["speakers"]}
    if len(speakers) * 3 < sum(min(payload["turns"], 2 * _MOST_SPEAKERS) for payload in payloads):
        shares += P.opening * np.bincount(numbers, rows["opening"], size)[numbers[own]]
    chance = np.zeros(size)
    chance[numbers[own]] = chances(shares, rows["worth"][own], rows["kind"][own], words)
    return chance
