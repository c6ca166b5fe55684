"""The thesis's own preprocessing: NLTK's sentence splitter, word tokenizer and Snowball stemmer, for English."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from nltk.stem.snowball import SnowballStemmer
from nltk.tokenize import NLTKWordTokenizer

from whisk_core.tagging import require
from whisk_core.text.analysis import Analysis
from whisk_core.text.characters import word_keys
from whisk_core.text.languages import stop_words
from whisk_core.text.word_lists import NEGATIONS

_CLITICS = ("'s", "'re", "'ve", "'ll", "'d", "'m", "ca", "wo")  # the last two are left of "can't" and "won't"
_WORDLIKE = re.compile(r"[^\W_]")
_stem = lru_cache(200_000)(SnowballStemmer("english").stem)

Span = tuple[int, int]


def analyze_with_nltk(texts: Sequence[str]) -> Analysis:
    sentences, spans, word, token_ends = [], [], [], [0]
    numbers: dict[str, int] = {}
    for number, text in enumerate(texts):
        for span, tokens in _split(text):
            sentences.append((number, *span))
            spans += tokens
            word += [numbers.setdefault(text[i:j].lower().replace("’", "'"), len(numbers)) for i, j in tokens]
            token_ends.append(len(word))
    words, word_of = list(numbers), np.array(word, np.int32)
    stems: dict[str, int] = {}
    stem_of = np.array([stems.setdefault(_stem(each), len(stems)) for each in words], np.int32)
    keys = word_keys(words)
    sentence_text, sentence_start, sentence_end = np.array(sentences, np.int32).reshape(-1, 3).T
    token_start, token_end = np.array(spans, np.int32).reshape(-1, 2).T
    ignored = np.isin(keys, word_keys(sorted(stop_words("en")))) | np.isin(np.array(words, object), _CLITICS)
    return Analysis(
        texts=texts,
        languages=["en"] * len(texts),
        sentence_text=sentence_text,
        sentence_start=sentence_start,
        sentence_end=sentence_end,
        sentence_signature=np.zeros(len(sentences), np.bool_),
        token_ends=np.array(token_ends, np.int32),
        token_start=token_start,
        token_end=token_end,
        word=word_of,
        stem=stem_of[word_of],
        stop=ignored[word_of],
        words=words,
        keys=keys,
        negation=np.isin(keys, word_keys([*NEGATIONS.split(), "n't"])),
        stems=list(stems),
    )


@lru_cache(20_000)  # grouping, traversal and extraction each read the same texts
def _split(text: str) -> list[tuple[Span, list[Span]]]:
    """Each sentence's span, with its words' spans. Punctuation is left out."""
    text = text.replace("’", "'")  # NLTK knows contractions only by the plain apostrophe
    tokenizer = NLTKWordTokenizer()
    sentences = []
    for start, end in require("tokenizer").span_tokenize(text):
        sentence = text[start:end]
        start += len(sentence) - len(sentence.lstrip())
        spans, at = [], start
        for token in filter(_WORDLIKE.search, tokenizer.tokenize(sentence)):
            if (found := text.find(token, at, end)) >= 0:
                at = found + len(token)
                spans.append((found, at))
        sentences.append(((start, end), spans))
    return sentences
