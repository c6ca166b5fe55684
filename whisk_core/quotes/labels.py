"""A theme's label: the phrase that best tells it from the rest of the stream, spelt as people wrote it."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from whisk_core.quotes import cues
from whisk_core.quotes.phrases import Grammar, Phrases, find_phrases, grammar_of
from whisk_core.quotes.reading import Reading

KEYWORDS = 8
_ANCHORS = 12  # the most telling words, around which phrases are looked for
_SHORTLIST = 60
_SPELLINGS = 9
_SAME_START = 6
_MAX_CHARACTERS = 48
_ENOUGH_COVERAGE = 0.5
_FEW_TEXTS = 5
_STRAY = 0.1  # a phrase that fewer of the texts use is an aside


@dataclass(frozen=True)
class _Choice:
    text: str
    score: float
    share: float  # of the theme's texts that use it
    words: int


def label(reading: Reading) -> tuple[list[str], list[str]]:
    """Labels, best first, and keywords."""
    if not len(reading.sentence):
        return [], []
    grammar = grammar_of(reading)
    telling = _telling(reading, grammar)
    anchors = np.argsort(-telling, kind="stable")[:_ANCHORS]
    anchors = anchors[telling[anchors] > 0]
    choices = _choose(reading, find_phrases(reading, grammar, telling, anchors)) if len(anchors) else []
    if not choices:
        return [_opening_words(reading)], []

    first, names = choices[0], [choice.text for choice in choices]
    comma = "、" if grammar.unspaced else "، " if reading.analysis.languages[0] in ("ar", "fa") else ", "
    labels = [first.text, *(first.text + comma + name for name in names[1:4]), comma.join(names[:3])]
    if len(choices) > 1 and _needs_second(first, choices[1], len(reading.excerpts)):
        labels = [*labels[1:], first.text]
    return list(dict.fromkeys(labels)), names


def _telling(reading: Reading, grammar: Grammar) -> np.ndarray:
    """For each stem, how well it would name the theme."""
    stem, size = reading.analysis.stem, len(reading.stem_keys)
    uses = np.bincount(stem, minlength=size)
    usable = np.bincount(stem, grammar.nameable, size) * 2 > uses
    noun = (np.bincount(stem, grammar.noun, size) + 0.4) / (uses + 1)
    weak = reading.cues[reading.stem_token] & (cues.WEAK | cues.PROCEDURE | cues.ASIDE | cues.SEQUEL) > 0
    return (
        reading.salience * usable * (0.25 + noun) * np.where(weak, 0.25, 1) * (0.1 + reading.closeness.clip(0)) ** 0.7
    )


def _choose(reading: Reading, phrases: Phrases) -> list[_Choice]:
    """The best phrases that share no word."""
    choices: list[_Choice] = []
    used: set[int] = set()
    stems = np.where(reading.content, reading.analysis.stem, -1)
    for phrase in np.argsort(-phrases.scores, kind="stable")[:_SHORTLIST].tolist():
        first, length = phrases.first.item(phrase), phrases.lengths.item(phrase)
        own = set(stems[first : first + length].tolist()) - {-1}
        if not used.isdisjoint(own):
            continue
        text = _spelling(reading, phrases.uses(phrase)[:_SPELLINGS].tolist(), length)
        if len(text) > _MAX_CHARACTERS or any(_echoes(text.lower(), choice.text.lower()) for choice in choices):
            continue
        used |= own
        choices.append(_Choice(text, phrases.scores.item(phrase), phrases.shares.item(phrase), len(own)))
        if len(choices) == KEYWORDS:
            break
    return choices


def _echoes(text: str, earlier: str) -> bool:
    """Stemmers miss some pairs, such as "bus" and "buses", or "recycle" and "recycling"."""
    if text in earlier:
        return True
    return any(
        one[:_SAME_START] == other[:_SAME_START] or one.removesuffix("es") == other.removesuffix("es")
        for one in text.split()
        for other in earlier.split()
        if len(one) > 4 or len(other) > 4
    )


def _needs_second(first: _Choice, second: _Choice, texts: int) -> bool:
    """A lone word, or a phrase that few of the texts use, does not name a theme by itself."""
    if len(first.text) + len(second.text) > _MAX_CHARACTERS or second.share < min(_STRAY, 0.7 * first.share):
        return False
    if texts > _FEW_TEXTS and second.share * texts < 1.5:
        return False
    if first.words == 1:
        return second.score > 0.2 * first.score
    return first.share < _ENOUGH_COVERAGE and second.score > 0.45 * first.score


def _spelling(reading: Reading, uses: list[int], length: int) -> str:
    """The commonest spelling of a phrase, without capitals that only start a sentence or shout."""
    analysis = reading.analysis
    spellings: Counter[str] = Counter()
    for first in uses:
        last, sentence, text = first + length - 1, reading.sentence.item(first), reading.text.item(first)
        opening = analysis.token_ends.item(sentence)
        if first > opening and analysis.words[analysis.word.item(first)] == "not" and analysis.stop.item(first - 1):
            first -= analysis.words[analysis.word.item(first - 1)] in ("do", "does", "did", "should", "will")
        source = analysis.texts[text]
        spelt = source[analysis.token_start.item(first) : analysis.token_end.item(last)]
        if spelt.isupper() and (len(spelt) > 5 or source.isupper()):
            spelt = spelt.lower()
        elif first == opening and spelt[1:].islower() and analysis.languages[text] != "de":
            spelt = spelt.lower()
            spellings[spelt] -= 0.5  # type: ignore[assignment]  # it may be a name, so other uses count for more
        spellings[spelt] += 1
    return max(spellings, key=spellings.__getitem__)


def _opening_words(reading: Reading) -> str:
    """For a theme of emoji, numbers or stop words."""
    words = reading.analysis.sentence(int(np.argmax(reading.weights))).split()
    return " ".join(words[:5])[:_MAX_CHARACTERS]
