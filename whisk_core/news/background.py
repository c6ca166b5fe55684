"""How common words are outside the texts at hand: in a corpus that the user gave, or else in general use."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whisk_core.news.terms import Terms, tally
from whisk_core.text.analysis import Analysis, analyze
from whisk_schemas.errors import WhiskError
from whisk_schemas.trained import BackgroundModel

MAX_WORDS = 10_000  # the model travels with every job

_BATCH = 8192
_GENERAL_TOKENS = 10_000_000
_GENERAL_TEXT_TOKENS = 300
_FIRST_WORD_ROW = 250  # earlier rows of the static table are bytes
_UNKNOWN_RANK = 100_000


class Background(NamedTuple):
    tokens: int
    counts: np.ndarray  # by term
    idf: np.ndarray  # by term


def background_of(terms: Terms, model: BackgroundModel | None) -> Background:
    def by_term(values: np.ndarray) -> np.ndarray:
        return np.bincount(terms.of_word, values, len(terms.names))

    if model is None:
        rates = by_term(_general_rates(terms.analysis))
        return Background(_GENERAL_TOKENS, rates * _GENERAL_TOKENS, np.log1p(1 / (rates * _GENERAL_TEXT_TOKENS)))
    texts, counts = np.array([model.words.get(word, (0, 0)) for word in terms.analysis.words]).reshape(-1, 2).T
    return Background(model.tokens, by_term(counts) + 0.5, np.log1p(model.texts / (by_term(texts) + 1)))


def _general_rates(analysis: Analysis) -> np.ndarray:
    """The static table lists its words from common to rare, so Zipf's law turns a word's row into its frequency."""
    vocabulary = analysis.vocabulary
    assert vocabulary is not None
    rows = vocabulary.rows[vocabulary.row_ends[:-1]].astype(float)
    ranks = np.where(np.diff(vocabulary.row_ends) == 1, np.maximum(rows - _FIRST_WORD_ROW, 10), _UNKNOWN_RANK)
    return 0.3 / ranks


def log_likelihood_ratios(counts: np.ndarray, tokens: float, other: np.ndarray, other_tokens: float) -> np.ndarray:
    """Dunning's statistic for each term's rate in two corpora. It is negative where the second rate is higher."""
    rate, other_rate = counts / max(tokens, 1), other / max(other_tokens, 1)
    pooled = (counts + other) / max(tokens + other_tokens, 1)

    def likelihood(hits: np.ndarray, total: float, chance: np.ndarray) -> np.ndarray:
        chance = np.clip(chance, 1e-12, 1 - 1e-12)
        return hits * np.log(chance) + (total - hits) * np.log1p(-chance)

    apart = likelihood(counts, tokens, rate) + likelihood(other, other_tokens, other_rate)
    return 2 * np.sign(rate - other_rate) * (apart - likelihood(counts + other, tokens + other_tokens, pooled))


def train_background(texts: Sequence[str]) -> BackgroundModel:
    """Count the commonest words of a corpus."""
    holders: Counter[str] = Counter()
    uses: Counter[str] = Counter()
    tokens = 0
    for start in range(0, len(texts), _BATCH):
        analysis = analyze(texts[start : start + _BATCH])
        text = np.repeat(analysis.sentence_text, np.diff(analysis.token_ends))
        counts = tally(analysis.word[~analysis.stop], text[~analysis.stop], (len(analysis.words), _BATCH))
        holders += Counter(dict(zip(analysis.words, np.diff(counts.indptr).tolist(), strict=True)))
        uses += Counter(dict(zip(analysis.words, counts.sum(axis=1).astype(int).tolist(), strict=True)))
        tokens += len(text)
    if not uses:
        raise WhiskError("the texts hold no words to count")
    return BackgroundModel(1, len(texts), tokens, {word: (holders[word], n) for word, n in uses.most_common(MAX_WORDS)})
