"""Texts as the summarizing methods see them: sentences, words, stems and stop words, in columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from whisk_core.text.languages import ENGLISH, LANGUAGES, NEGATION, PARTICLE, UNDECIDED, stemmer
from whisk_core.text.scan import Scan, scan
from whisk_core.text.sentences import FROM, SIGNATURE, STOP, TO
from whisk_core.text.table import embed, vocabulary_of
from whisk_core.text.tokens import END, START, WORD
from whisk_schemas.stages import Job, Vocabulary

_SCRIPTS = {3: "el", 4: "ru", 6: "ar"}  # by Unicode block


@dataclass(frozen=True)
class Analysis:
    """Offsets are code points into a sentence's own text. Links and handles are not tokens."""

    texts: Sequence[str]
    languages: list[str]
    # For each sentence
    sentence_text: np.ndarray
    sentence_start: np.ndarray
    sentence_end: np.ndarray
    sentence_signature: np.ndarray
    token_ends: np.ndarray  # offsets into the tokens, from 0
    # For each token
    token_start: np.ndarray
    token_end: np.ndarray
    word: np.ndarray
    stem: np.ndarray
    stop: np.ndarray
    # For each word: spellings that differ only in case, accents or a possessive are one word
    words: list[str]
    keys: np.ndarray
    negation: np.ndarray
    stems: list[str]
    vocabulary: Vocabulary | None = None  # the words' rows in the static table, where already known

    def sentence(self, i: int) -> str:
        return self.texts[self.sentence_text[i]][self.sentence_start[i] : self.sentence_end[i]]

    def word_frequencies(self, job: Job) -> np.ndarray:
        """How many of the stream's `job.stream_size` passages hold each word; 0 for most stop words."""
        if not len(job.keys):
            return np.zeros(len(self.keys), np.int32)
        at = np.minimum(np.searchsorted(job.keys, self.keys), len(job.keys) - 1)
        return np.where(job.keys[at] == self.keys, job.frequencies[at], 0)


def analyze(texts: Sequence[str]) -> Analysis:
    scanned = scan(texts)
    numbers = np.arange(len(texts), dtype=np.int32)
    origin = scanned.starts[:-1].astype(np.int32)
    sentences, sentence_text = scanned.sentences, np.repeat(numbers, np.diff(scanned.sentence_ends))
    kept = scanned.tokens[:, WORD] > 0
    tokens, token_text = scanned.tokens[kept], np.repeat(numbers, np.diff(scanned.token_ends))[kept]
    token_ends = np.zeros(len(sentences) + 1, np.int32)
    token_ends[1:] = np.cumsum(kept)[sentences[:, STOP] - 1]

    joined = "\n".join(texts)
    words = [joined[start:end].lower() for start, end in scanned.spellings[1:].tolist()]
    languages = _decided(scanned)
    word, traits, language = tokens[:, WORD] - 1, scanned.traits[1:], languages[token_text]
    stem, stems = _stems(words, word, language)
    whole = vocabulary_of(scanned)
    return Analysis(
        texts=texts,
        languages=[LANGUAGES[each] for each in languages.tolist()],
        sentence_text=sentence_text,
        sentence_start=sentences[:, FROM] - origin[sentence_text],
        sentence_end=sentences[:, TO] - origin[sentence_text],
        sentence_signature=sentences[:, SIGNATURE] > 0,
        token_ends=token_ends,
        token_start=tokens[:, START] - origin[token_text],
        token_end=tokens[:, END] - origin[token_text],
        word=word,
        stem=stem,
        stop=traits[word] & (PARTICLE | 1 << language.astype(np.int64)) > 0,
        words=words,
        keys=scanned.keys[1:],
        negation=traits & NEGATION > 0,
        stems=stems,
        vocabulary=Vocabulary(whole.keys[1:], whole.lengths[1:], whole.row_ends[1:], whole.rows),
    )


def _decided(scanned: Scan) -> np.ndarray:
    """A text too short to tell takes the commonest language of the others, or failing that its script's."""
    languages = scanned.languages
    known = languages[languages != UNDECIDED]
    if len(known):
        return np.where(languages == UNDECIDED, np.bincount(known).argmax(), languages)
    block = int(np.median(scanned.codes[scanned.spellings[:, 0]])) >> 8
    return np.full_like(languages, LANGUAGES.index(_SCRIPTS[block]) if block in _SCRIPTS else ENGLISH)


def _stems(words: list[str], word: np.ndarray, language: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """A word is stemmed in the language that uses it most, so that it has one stem throughout."""
    present = np.flatnonzero(np.bincount(language, minlength=1))
    found = list(words)
    if len(present):
        owner = np.argmax([np.bincount(word[language == each], minlength=len(words)) for each in present], axis=0)
        for place, each in enumerate(present.tolist()):
            own = np.flatnonzero(owner == place).tolist()
            for i, stem in zip(own, stemmer(LANGUAGES[each])([words[i] for i in own]), strict=True):
                found[i] = stem
    numbers: dict[str, int] = {}
    stem_of = np.array([numbers.setdefault(stem, len(numbers)) for stem in found], np.int32)
    return stem_of[word], list(numbers)


def word_vectors(words: Sequence[str]) -> np.ndarray:
    """The static table's vector for each word or phrase. Length stands for importance."""
    scanned = scan(words)
    weights = np.ones(len(scanned.keys), np.float32)
    weights[0] = 0
    return embed(vocabulary_of(scanned), np.ascontiguousarray(scanned.tokens[:, WORD]), scanned.token_ends, weights)
