"""One pass over a batch of texts. Each text is finished while it is still in the processor's nearest cache."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from whisk_core.jit import bare_kernel
from whisk_core.text.characters import character_table, code_points
from whisk_core.text.chunks import Chunks, room_for_chunks, tokens_by_chunk
from whisk_core.text.passages import Passages, find_passages, room_for_passages
from whisk_core.text.sentences import find_sentences, mark_signatures
from whisk_core.text.voting import BALLOTS, language_of
from whisk_core.text.words import Words, room_for_words


@dataclass(frozen=True)
class Scan:
    """Positions are offsets into `codes`. Each `_ends` array holds 0 and then an offset for each text."""

    codes: np.ndarray
    starts: np.ndarray
    tokens: np.ndarray  # columns in text.tokens
    token_ends: np.ndarray
    sentences: np.ndarray  # columns in text.sentences
    sentence_ends: np.ndarray
    languages: np.ndarray  # a text: index into LANGUAGES, or UNDECIDED
    keys: np.ndarray  # a word; word 0 stands for every address
    spellings: np.ndarray  # a word: start and end of its first use
    traits: np.ndarray  # a word: bits in text.languages


class Found(NamedTuple):
    """The columns of a `Scan` that go by text, with room to spare."""

    tokens: np.ndarray
    token_ends: np.ndarray
    sentences: np.ndarray
    sentence_ends: np.ndarray
    languages: np.ndarray


def scan(texts: Sequence[str]) -> Scan:
    """The tokens, sentences and language of each text."""
    codes, starts = code_points(texts)
    words = room_for_words(256 + int(len(codes) ** 0.75) // 2)
    while (found := scan_codes(codes, starts, words)) is None:
        words = room_for_words(4 * len(words.keys))
    size = words.size[0]
    return Scan(
        *(codes, starts, found.tokens[: found.token_ends[-1]], found.token_ends),
        *(found.sentences[: found.sentence_ends[-1]], found.sentence_ends, found.languages),
        *(words.keys[:size], words.spellings[:size], words.traits[:size]),
    )


def scan_codes(codes: np.ndarray, starts: np.ndarray, words: Words, passages: Passages | None = None) -> Found | None:
    """Add to `words`, or give None if they have no room. With `passages` to fill in, tokens are not kept."""
    longest = int((starts[1:] - starts[:-1]).max(initial=0))
    most = len(codes) if passages is None else longest  # pages that are never written cost nothing
    found = Found(
        *(np.empty((most, 4), np.int32), np.zeros(len(starts), np.int32)),
        *(np.empty((most, 5), np.int32), np.zeros(len(starts), np.int32), np.empty(len(starts) - 1, np.int32)),
    )
    scratch = (room_for_chunks(longest), np.empty(BALLOTS, np.int32))
    _scan_texts(codes, starts, character_table(), words, found, passages or _NO_PASSAGES, *scratch)
    return found if words.size[0] <= len(words.keys) else None


_NO_PASSAGES = room_for_passages(0, 0)


@bare_kernel
def _scan_texts(
    codes: np.ndarray,
    starts: np.ndarray,
    table: np.ndarray,
    words: Words,
    found: Found,
    passages: Passages,
    chunks: Chunks,
    votes: np.ndarray,
) -> None:
    tokens, token_ends, sentences, sentence_ends, languages = found
    keep = len(passages.content) == 0
    for text in range(len(languages)):
        start, end = starts[text], starts[text + 1] - 1
        first, opening = np.int64(token_ends[text]) * keep, np.int64(sentence_ends[text]) * keep
        stop = tokens_by_chunk(codes, start, end, table, words, chunks, tokens, first)
        if words.size[0] > len(words.keys):
            return
        closing = find_sentences(codes, start, end, table, tokens[:stop], first, words.traits, sentences, opening)
        mark_signatures(codes, table, tokens, words.traits, sentences[opening:closing])
        language = language_of(tokens[first:stop], words.traits, votes)
        token_ends[text + 1], sentence_ends[text + 1], languages[text] = stop, closing, language
        if not keep:
            find_passages(codes, start, end, tokens, sentences[:closing], language, words, passages, text)
