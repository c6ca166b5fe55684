"""Runs of words that could name a theme, found without a tagger: stop words and punctuation mark their ends."""

from dataclasses import dataclass

import numpy as np

from whisk_core.quotes import cues
from whisk_core.quotes.reading import MIX, Reading, number
from whisk_core.text.characters import HAN, HIRAGANA, KATAKANA, LAST, UPPER, character_table

MAX_TOKENS = 5
_MAX_ANCHOR_USES = 500
_JOINING = np.isin(np.arange(0x2020), list(map(ord, " -'’&/\xa0")))
_CHANCE = np.array([0, 0.8, 0.9, 0.95, 0.97])  # by length: that a phrase used once is no set phrase
_NO = ord("の")


@dataclass(frozen=True)
class Grammar:
    """What each token can do in a phrase."""

    nameable: np.ndarray  # a content word, and no number, emoji or negation
    opens: np.ndarray
    closes: np.ndarray
    inside: np.ndarray  # how well it sits inside a phrase, from 0 to 1
    joined: np.ndarray  # no punctuation parts it from the next token
    noun: np.ndarray  # how much it looks like the head of a noun phrase, from 0 to 1
    unspaced: bool  # mostly Chinese or Japanese


@dataclass(frozen=True)
class Phrases:
    first: np.ndarray  # for each phrase: the first token of one use
    lengths: np.ndarray
    scores: np.ndarray
    shares: np.ndarray  # of the theme's texts that use it
    use_phrase: np.ndarray  # for each use: its phrase, and its first token
    use_first: np.ndarray

    def uses(self, phrase: int) -> np.ndarray:
        return self.use_first[self.use_phrase == phrase]


def grammar_of(reading: Reading) -> Grammar:
    analysis, cue, start, end = reading.analysis, reading.cues, reading.start, reading.end
    initial = reading.codes[start]
    kind = character_table()[np.minimum(initial, LAST)] >> 24
    negation = analysis.negation[analysis.word]
    han = kind == HAN
    lettered = ((kind <= UPPER) | han | (kind == KATAKANA)) & ((end - start > 1) | (kind == UPPER))
    nameable = reading.content & lettered & ~negation & ~analysis.sentence_signature[reading.sentence]

    gap = _next(start) - end
    joined = (gap <= 0) | ((gap == 1) & _JOINING[np.minimum(reading.codes[end], len(_JOINING) - 1)])
    joined &= _next(reading.sentence, -1) == reading.sentence
    spaced = reading.codes[end] == 32
    # A run of content words that follows an article and is not followed by one ends in a noun.
    runs_on = joined & _next(nameable)
    run_start = np.maximum.accumulate(np.where(_previous(runs_on & nameable), 0, np.arange(len(cue))))
    introduced = _previous(joined & (cue & cues.ARTICLE > 0))[run_start]
    takes_object = joined & _next((cue & (cues.ARTICLE | cues.POINTER | cues.PERSONAL) > 0) & (cue & cues.LINK == 0))
    noun = np.where(takes_object, 0, np.where(introduced, 1, 0.45) * np.where(runs_on, 0.4, 1))
    noun[(kind == UPPER) & _previous(joined & (kind != UPPER) | runs_on) & ~runs_on & ~takes_object] = (
        1  # a name, or any German noun
    )

    plain = cue & (cues.PERSONAL | cues.POINTER | cues.VAGUE | cues.FILLER | cues.SEQUEL) == 0
    plain |= cue & (cues.PERSONAL | cues.ARTICLE) == cues.PERSONAL | cues.ARTICLE  # "save our library"
    inside = np.where(reading.content, 1, np.where(cue & cues.LINK, 0.85, 0.55) * plain)
    noun[_previous(negation & joined)] = 1  # "not working" ends a phrase as well as a noun does
    # A hyphenated word stays whole.
    tied = joined & ~spaced & (gap == 1) & reading.content & _next(reading.content)
    opens = (nameable | negation) & ~_previous(tied) & ~_previous(negation & joined)
    closes = nameable & ~tied
    if han.any():
        overlaps = gap < 0
        inside[kind == HIRAGANA] = 0.85 * ((initial == _NO) & (end - start == 1))[kind == HIRAGANA]
        inside[han & ~reading.content] = 0
        opens &= ~_previous(overlaps)
        closes &= ~overlaps
        noun[han | (kind == KATAKANA)] = 0.8
        if "zh" in analysis.languages:
            from whisk_core.quotes.chinese import mark_words

            mark_words(reading, han, nameable | negation, opens, closes, noun)
    return Grammar(nameable, opens, closes, inside, joined, noun, bool(han.mean() > 0.4))


def find_phrases(reading: Reading, grammar: Grammar, telling: np.ndarray, anchors: np.ndarray) -> Phrases:
    """Every phrase around a use of an anchor, scored by its words and by how often they come as this phrase."""
    stem, count = reading.analysis.stem, len(reading.sentence)
    anchored = np.zeros(len(telling), np.bool_)
    anchored[anchors] = True
    anchored = anchored[stem] & grammar.nameable
    last_use = np.flatnonzero(anchored)[:_MAX_ANCHOR_USES][-1]
    near = anchored[: last_use + 1].copy()
    for ahead in range(1, min(MAX_TOKENS, len(near))):
        near[:-ahead] |= anchored[ahead : last_use + 1]
    first = np.flatnonzero(near & grammar.opens[: last_use + 1])

    # A row for each length, a column for each first token.
    at = np.minimum(first + np.arange(MAX_TOKENS)[:, None], count - 1)
    stems = stem[at]
    form = np.cumprod(grammar.inside[at], axis=0)
    form[1:] *= np.logical_and.accumulate(grammar.joined[at[:-1]], axis=0)
    form[2:] *= np.logical_and.accumulate(~((stems[2:] == stems[0]) | (stems[2:] == stems[1])), axis=0)
    row, column = np.nonzero((form > 0) & grammar.closes[at] & np.logical_or.accumulate(anchored[at], axis=0))
    keys = np.cumsum(reading.stem_keys[stems] * (MIX ** np.arange(1, MAX_TOKENS + 1, dtype=np.uint64))[:, None], axis=0)
    use_keys, use_first, use_last = keys[row, column], first[column], at[row, column]
    numbers, one = number(use_keys)
    row, column = row[one], column[one]
    text = reading.text[use_first]
    in_text, _ = number(use_keys + text.astype(np.uint64) * np.uint64(2))
    once = 1 / np.bincount(in_text)[in_text]

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(numbers, values * once)

    texts, holders = total(np.ones(1)), total(reading.text_weights[text])
    read = reading.text_weights[: reading.text[last_use] + 1].sum()
    shares = holders / read
    # Of the texts that use its commonest word, how many use the whole phrase. One use may be chance.
    commonest = np.maximum.accumulate((reading.holders[stems] * grammar.nameable[at]), axis=0)[row, column]
    usual = np.minimum(shares * (1 - _CHANCE[row] / texts) * reading.text_weights.sum() / commonest, 1)
    if len(reading.excerpts) == 1:  # a lone text or form letter repeats nothing
        usual = usual**0.1
    else:
        usual *= np.where(texts < 1.5, 0.3, 1)  # one person's turn of phrase
    words = np.cumsum(telling[stems], axis=0)[row, column]
    cut_short = total(grammar.joined[use_last] & _next(grammar.nameable)[use_last]) / texts
    shape = form[row, column] * (0.4 + total(grammar.noun[use_last]) / texts) * (1 - 0.25 * cut_short)
    sized = np.array([1, 1.8, 1.7, 1.4, 1.1] if not grammar.unspaced else [1, 0.9, 0.9, 0.7, 0.6])[row]
    return Phrases(first[column], row + 1, words * usual**0.5 * shape * sized, shares, numbers, use_first)


def _next(values: np.ndarray, beyond: int = 0) -> np.ndarray:
    shifted = np.empty_like(values)
    shifted[:-1], shifted[-1] = values[1:], beyond
    return shifted


def _previous(values: np.ndarray) -> np.ndarray:
    shifted = np.empty_like(values)
    shifted[1:], shifted[0] = values[:-1], 0
    return shifted
