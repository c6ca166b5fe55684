"""One pass over a batch of texts: tokens, words, sentences and languages, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from whisk_core.hashing import table_size
from whisk_core.text.characters import HIRAGANA, character_table, code_points
from whisk_core.text.languages import (
    LANGUAGES,
    NEGATION,
    PARTICLE,
    SILENT,
    find_languages,
    particle_table,
    trait_table,
)
from whisk_core.text.sentences import find_sentences, mark_signatures
from whisk_core.text.tokens import find_tokens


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


def scan(texts: Sequence[str]) -> Scan:
    table = character_table()
    codes, starts = code_points(texts)
    tokens = np.empty((len(codes), 4), np.int32)  # pages that are never written cost nothing
    token_ends = np.zeros(len(texts) + 1, np.int32)
    room, words = 256 + len(codes) // 64, -1
    while words < 0:
        seen = np.zeros(table_size(room), np.uint64)
        keys, spellings = np.ones(len(seen) // 2, np.uint64), np.zeros((len(seen) // 2, 2), np.int32)
        words = find_tokens(
            codes, starts, table, tokens, token_ends, seen, np.empty(len(seen), np.int32), keys, spellings
        )
        room *= 4
    tokens, keys, spellings = tokens[: token_ends[-1]], keys[:words], spellings[:words]
    traits = _traits(codes, keys, spellings)

    sentences = np.empty((len(tokens), 5), np.int32)
    sentence_ends = np.zeros(len(texts) + 1, np.int32)
    find_sentences(codes, starts, table, tokens, token_ends, traits, sentences, sentence_ends)
    mark_signatures(codes, table, tokens, traits, sentences, sentence_ends)
    languages = np.empty(len(texts), np.int32)
    find_languages(tokens, token_ends, traits, np.zeros(len(LANGUAGES), np.int32), languages)
    sentences = sentences[: sentence_ends[-1]]
    return Scan(codes, starts, tokens, token_ends, sentences, sentence_ends, languages, keys, spellings, traits)


def _traits(codes: np.ndarray, keys: np.ndarray, spellings: np.ndarray) -> np.ndarray:
    traits = trait_table().get(keys)
    traits[0] = SILENT | PARTICLE
    first = codes[spellings[:, 0]]
    eastern = np.flatnonzero((first >= 0x3000) & (first <= 0xFFFF))
    if len(eastern):
        first, last = first[eastern], np.minimum(codes[spellings[eastern, 1] - 1], 0xFFFF)
        hiragana = character_table()[first] >> 24 == HIRAGANA
        grammar = (particle_table()[first] | particle_table()[last] | hiragana) & (traits[eastern] & NEGATION == 0)
        traits[eastern[grammar]] |= PARTICLE
    return traits
