"""Positive, negative or neutral, from VADER's rated English words (Hutto and Gilbert, 2014)."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from whisk_core.hashing import KeyTable
from whisk_core.text.analysis import Analysis, analyze
from whisk_core.text.characters import word_keys
from whisk_schemas.inputs import Text

_NEGATION_REACH = 3
_NEGATED = -0.75  # "not great" is milder than "awful"
_BEFORE_BUT = 0.4
_NEGATION_ALONE = -0.5  # "does not open" complains without a rated word
_NEUTRAL_BELOW = 0.45
_EMOJI = {
    "👍": 1.9,
    "👎": -1.9,
    "😡": -2.5,
    "🤬": -2.5,
    "🤮": -2.5,
}  # their names, which rate the rest, hold no rated word
_COMPLAINTS = """oppose opposes opposed against expensive overpriced slow late noisy cramped filthy unsafe unreliable
    unusable unhelpful buggy crashes laggy flimsy"""
# Rated by VADER, but in comments they are mostly manners or grammar.
_UNRATED = (
    "please",
    "pls",
    "plz",
    "no",
    "play",
    "playing",
    "played",
    "plays",
    "like",
    "want",
    "hope",
    "wish",
    "pretty",
)


def sentiment(texts: Sequence[Text]) -> list[str | None]:
    """None for a text in another language, which this lexicon would call neutral whatever it said."""
    analysis = analyze([text.text for text in texts])
    scores = np.bincount(analysis.sentence_text, tones(analysis), len(texts)).tolist()
    return [
        None
        if language != "en"
        else "neutral"
        if abs(score) < _NEUTRAL_BELOW
        else "positive"
        if score > 0
        else "negative"
        for score, language in zip(scores, analysis.languages, strict=True)
    ]


def tones(analysis: Analysis) -> np.ndarray:
    """Each sentence's sum of ratings, from -4 to 4 a word. What follows a negation is reversed; "but" plays down."""
    sentences = len(analysis.sentence_text)
    sentence = np.repeat(np.arange(sentences), np.diff(analysis.token_ends))
    place = np.arange(len(sentence))
    ratings = _lexicon().get(analysis.keys)[analysis.word]
    negation = analysis.negation[analysis.word]
    last_negation = np.maximum.accumulate(np.where(negation, place, -1))
    negated = (last_negation >= analysis.token_ends[sentence]) & (place - last_negation <= _NEGATION_REACH)
    ratings = ratings * np.where(negated, _NEGATED, 1)
    buts = np.flatnonzero((analysis.keys == word_keys(["but"])[0])[analysis.word])
    last_but = np.zeros(sentences, np.intp)
    last_but[sentence[buts]] = buts
    ratings[place < last_but[sentence]] *= _BEFORE_BUT
    negation[last_negation[negated & (ratings != 0)]] = False
    return np.bincount(sentence, ratings + _NEGATION_ALONE * negation, sentences)


@cache
def _lexicon() -> KeyTable:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    analyzer = SentimentIntensityAnalyzer()
    rated = {word: rating for word, rating in analyzer.lexicon.items() if word.isalpha() and len(word) > 2}
    for emoji, name in analyzer.emojis.items():
        if len(emoji) == 1:
            rated[emoji] = _EMOJI.get(emoji) or sum(rated.get(word, 0) for word in name.split())
    rated = {word: rating for word, rating in rated.items() if word not in _UNRATED}
    rated = dict.fromkeys(_COMPLAINTS.split(), -1.6) | rated
    return KeyTable(word_keys(list(rated)), np.fromiter(rated.values(), np.float64))
