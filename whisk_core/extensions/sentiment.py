"""Positive, negative or neutral, from VADER's rated English words (Hutto and Gilbert, 2014)."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from whisk_core.hashing import KeyTable
from whisk_core.jit import kernel
from whisk_core.quotes.lexicons import emoji_names, rated_words
from whisk_core.remembered import remembered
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
_COMPLAINTS = """oppose opposes opposed against objection objections expensive overpriced slow late noisy cramped filthy
    unsafe unreliable unusable unhelpful buggy crashes laggy flimsy"""
_COMPLAINT = -1.6
# Rated by VADER, but in comments they are mostly manners or grammar.
_UNRATED = "please pls plz dear sincerely respectfully faithfully play playing played plays like want hope wish pretty"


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
    totals = np.zeros(len(analysis.sentence_text))
    words = (_lexicon().get(analysis.keys), analysis.negation, analysis.keys)
    _sum_ratings(analysis.token_ends, analysis.word, words, _turning_keys(), totals)
    return totals * ~analysis.sentence_signature


@kernel
def _sum_ratings(
    token_ends: np.ndarray, word: np.ndarray, words: tuple[np.ndarray, ...], turning: np.ndarray, totals: np.ndarray
) -> None:
    ratings, negation, keys = words
    but, objects, to = turning[0], turning[1], turning[2]
    for sentence in range(len(totals)):
        rated, idle_negations, reach, idle, stop = 0.0, 0, 0, False, token_ends[sentence + 1]
        for at in range(token_ends[sentence], stop):
            rating, key = ratings[word[at]], keys[word[at]]
            if key == objects and at + 1 < stop and keys[word[at + 1]] == to:
                rating = _COMPLAINT
            if negation[word[at]]:
                reach, idle, idle_negations = _NEGATION_REACH + 1, True, idle_negations + 1
            if rating and reach > 0:
                rating, idle, idle_negations = rating * _NEGATED, False, idle_negations - idle
            rated, reach = rated * (_BEFORE_BUT if key == but else 1.0) + rating, reach - 1
        totals[sentence] = rated + _NEGATION_ALONE * idle_negations


@cache
def _turning_keys() -> np.ndarray:
    return word_keys(["but", "object", "to"])


@remembered("vaderSentiment", "whisk_core.hashing", "whisk_core.quotes.lexicons", "whisk_core.text.characters")
def _lexicon() -> KeyTable:
    rated = rated_words()
    rated |= {emoji: sum(rated.get(word, 0) for word in name.split()) for emoji, name in emoji_names().items()} | _EMOJI
    for word in _UNRATED.split():
        rated.pop(word, None)
    rated = dict.fromkeys(_COMPLAINTS.split(), _COMPLAINT) | rated
    return KeyTable(word_keys(list(rated)), np.fromiter(rated.values(), np.float64))
