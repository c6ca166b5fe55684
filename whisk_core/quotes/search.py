"""Finding the texts that answer a query: a cheap filter over all of them, then BM25 over those that pass."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, repeat
from operator import contains

import numpy as np
from msgspec.structs import replace

from whisk_core.quotes.question import matching_stems, query_words
from whisk_core.text.analysis import Analysis, analyze
from whisk_core.text.languages import stemmer
from whisk_schemas.stages import Excerpt

POOL = 3000  # passages that are read closely
MOST_MATCHES = 200
_BATCH = 256  # few enough to be freed before the garbage collector looks at them
_PASSAGE = re.compile(r".{800,2500}?(?:[.!?]\s+(?=[^a-z])|[。！？\n]\s*)|.{1,2500}(?:\s+|\Z)|.{1,2500}", re.DOTALL)
_LONG_CHARACTERS = 4000
_ACCENTS = re.compile("[\u0300-\u036f\u064b-\u065f'’]")
_K1, _B = 1.2, 0.6
_WEAKEST = 0.3  # of the best match
_CONTEXT, _TURNS = 0.8, 4  # the share of an utterance's score that its neighbours give, and about how many
_NAMED_SPEAKER = 2.0


@dataclass(frozen=True)
class Matches:
    excerpts: list[Excerpt]  # in order of arrival; `fit` is 1 for the best match
    themes: dict[str, int]  # by text id
    searched: int  # the passages read closely, of which `frequencies` hold each of `keys`
    keys: np.ndarray
    frequencies: np.ndarray


@dataclass(slots=True)
class _Hit:
    excerpt: Excerpt
    theme: int
    found: np.ndarray  # which of the query's words it seems to hold
    count: int = 1


def search(query: str, texts: Iterable[tuple[Excerpt, int]]) -> Matches:
    words = query_words(query)
    hits, rarity = _sift(words, _passages(texts))
    pool = [replace(hit.excerpt, copies=max(hit.count, hit.excerpt.copies)) for hit in hits]
    analysis = analyze([excerpt.source.text for excerpt in pool])
    token_text = np.repeat(analysis.sentence_text, np.diff(analysis.token_ends)).astype(np.int64)
    fits = _relevance(query, words, rarity, pool, analysis, token_text)

    best = np.sort(np.argsort(-fits, kind="stable")[:MOST_MATCHES])
    best = best[fits[best] > _WEAKEST * fits.max(initial=0)]
    fits = (fits / (fits.max(initial=0) or 1)).tolist()
    content = ~analysis.stop
    holders = np.bincount(np.unique(analysis.word[content].astype(np.int64) << 32 | token_text[content]) >> 32)
    used = np.flatnonzero(holders)
    used = used[np.argsort(analysis.keys[used])]
    return Matches(
        excerpts=[replace(pool[i], fit=fits[i], weight=fits[i] ** 2) for i in best.tolist()],
        themes={hits[i].excerpt.source.id or "": hits[i].theme for i in best.tolist()},
        searched=len(pool),
        keys=analysis.keys[used],
        frequencies=holders[used].astype(np.int32),
    )


def _passages(texts: Iterable[tuple[Excerpt, int]]) -> Iterator[tuple[Excerpt, int]]:
    for pair in texts:
        excerpt, theme = pair
        if len(excerpt.source.text) <= _LONG_CHARACTERS:
            yield pair
            continue
        for match in _PASSAGE.finditer(excerpt.source.text):
            source = replace(excerpt.source, text=match[0])
            yield replace(excerpt, source=source, start=excerpt.start + match.start()), theme


def _fold(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.lower()))


def _sift(words: list[str], passages: Iterator[tuple[Excerpt, int]]) -> tuple[list[_Hit], np.ndarray | None]:
    """About `POOL` distinct passages at most, in order. Where some were dropped, also how rare each word was among all.

    Only substrings are looked for: the start of each word, and as a tie-break the whole of it.
    """
    whole = list(map(_fold, words))
    starts = [
        word[: min(len(stem.removesuffix("i")), max(4, len(word) - 3))] or word
        for word, stem in zip(whole, stemmer("en")(whole), strict=True)
    ]
    alone = [re.compile(rf"{re.escape(word)}(?<!\w.{{{len(word)}}})s?\b").search for word in whole]
    pool: dict[str, _Hit] = {}
    holders, seen, floor, dropped = np.zeros(len(words)), 0, -1.0, False
    rarity = held = holders
    while batch := list(islice(passages, _BATCH)):
        texts = [excerpt.source.text for excerpt, _ in batch]
        folded = [text.lower() if text.isascii() else _fold(text) for text in texts]
        found = np.zeros((len(batch), len(words)), np.float32)
        for place, start in enumerate(starts):
            found[:, place] = np.fromiter(map(contains, folded, repeat(start)), np.bool_, len(folded))
        seen += len(batch)
        holders += np.count_nonzero(found, axis=0)
        rarity = np.log1p(seen / (holders + 0.5))
        if dropped:
            floor = max(float((held @ rarity).min()) - 1e-6, 0)
        hopeful = found @ rarity > floor
        for row, place in np.argwhere(found * hopeful[:, None]).tolist():
            found[row, place] = 1 if alone[place](folded[row]) else 0.7
        for row in np.flatnonzero(found @ rarity > floor).tolist():
            if hit := pool.get(texts[row]):
                hit.count += 1
            else:
                pool[texts[row]] = _Hit(*batch[row], found[row].copy())
        if len(pool) > (POOL * 1.5 if dropped else POOL):
            held = np.array([hit.found for hit in pool.values()])
            kept = np.argsort(-(held @ rarity), kind="stable")[:POOL]
            held = held[kept]
            items = list(pool.items())
            pool, dropped = dict(items[i] for i in np.sort(kept).tolist()), True
    return list(pool.values()), rarity if dropped else None


def _relevance(
    query: str,
    words: list[str],
    rarity: np.ndarray | None,
    pool: list[Excerpt],
    analysis: Analysis,
    token_text: np.ndarray,
) -> np.ndarray:
    place = matching_stems(words, analysis)[analysis.stem]
    counts = np.zeros((len(pool), len(words)))
    np.add.at(counts, (token_text[place >= 0], place[place >= 0]), 1)
    if rarity is None:
        rarity = np.log1p(len(pool) / (np.count_nonzero(counts, axis=0) + 0.5))
    lengths = np.bincount(token_text, minlength=len(pool))
    usual = max(lengths.sum() / max(len(pool), 1), 1)
    strengths = counts / (counts + _K1 * (1 - _B + _B * lengths / usual)[:, None])
    authors = [excerpt.source.author for excerpt in pool]
    if not _takes_turns(authors):
        return strengths @ rarity

    # In a conversation, people stay on a subject for several turns without naming it again.
    named, name_words = _named_speakers(query, authors)
    rarity = rarity * [word not in name_words for word in words]
    reach = np.exp(-np.abs(np.arange(-20, 21)) / _TURNS)
    around = np.stack([np.convolve(column, reach)[20:-20] for column in strengths.T], axis=1)
    scores = (strengths * (1 - _CONTEXT) + _CONTEXT * around / (around + 1)) @ rarity
    spoken = np.array([author in named for author in authors])
    return scores * np.where(spoken, _NAMED_SPEAKER, 1) if scores.any() else spoken.astype(np.float64)


def _takes_turns(authors: list[str | None]) -> bool:
    returns = sum(
        first is not None and first == third != second
        for first, second, third in zip(authors, authors[1:], authors[2:], strict=False)
    )
    return returns >= max(0.15 * len(authors), 3)


def _named_speakers(query: str, authors: list[str | None]) -> tuple[set[str], set[str]]:
    """The speakers whose names the query comes closest to spelling out, and the words of those names."""
    asked = set(re.findall(r"\w+", _fold(query)))
    names = {author: set(re.findall(r"\w+", _fold(author))) for author in dict.fromkeys(authors) if author}
    shared = {author: len(name & asked) / max(len(name), 1) for author, name in names.items()}
    enough = max(max(shared.values()) * 0.9, 0.3)
    named = {author for author, share in shared.items() if share >= enough and max(map(len, names[author] & asked)) > 2}
    return named, {word for author in named for word in names[author]}
