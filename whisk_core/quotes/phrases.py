"""Runs of words that could name a theme: best are whole noun phrases that many of its texts use."""

from typing import NamedTuple

import numpy as np

from whisk_core.hashing import extend, slot_for, table_size
from whisk_core.jit import kernel
from whisk_core.quotes.cues import (
    ARTICLE,
    CAPITAL,
    CLITIC,
    CONTENT,
    FILLER,
    JOINED,
    LINK,
    NAMEABLE,
    NEGATION,
    OF,
    PERSONAL,
    PLURAL,
    POINTER,
    SEQUEL,
    TIED,
    TITLE,
    VAGUE,
)
from whisk_core.quotes.grammar import ACTION, NAME, NONE, NOUN, QUALITY, STATE, WORD
from whisk_core.quotes.reading import MIX, Reading

MAX_TOKENS = 5
OPENS, INSIDE, CLOSES = range(3)
# How well each role, in the order of `grammar`, does in each of those places.
_PLACES = np.array(
    [
        [0.0, 0.0, 0.0],  # none
        [1.0, 1.0, 1.0],  # noun
        [1.0, 1.0, 1.0],  # name
        [0.6, 0.7, 0.45],  # word
        [1.0, 1.0, 0.25],  # quality
        [0.3, 0.5, 0.1],  # declined
        [0.65, 0.6, 0.3],  # state
        [0.35, 0.1, 0.2],  # action
        [0.1, 0.1, 0.1],  # manner
    ]
)
_MAX_ANCHOR_USES = 500
_CHANCE = np.array([0, 0.8, 0.9, 0.95, 0.97])  # by length: that a phrase used once is no set phrase
_BY_LENGTH = np.array([1, 1.8, 1.7, 1.4, 1.1])
_BY_LENGTH_UNSPACED = np.array([1, 0.9, 0.9, 0.7, 0.6])  # its tokens are overlapping pairs of characters
_ONE = np.uint64(1)  # set in every key, since 0 marks an empty slot


class Phrases(NamedTuple):
    """A column for each thing known of a phrase."""

    first: np.ndarray  # the first token of a use in the commonest spelling
    lengths: np.ndarray
    texts: np.ndarray  # how many of the texts read use it
    last_text: np.ndarray
    marks: np.ndarray  # a sum over its content words, which tells them in any order
    scores: np.ndarray
    shares: np.ndarray  # of the theme's texts that use it
    shapes: np.ndarray  # how much it looks like a whole noun phrase, from 0 to 1
    votes: np.ndarray  # for its commonest spelling
    longer: np.ndarray  # how many texts use the commonest longer phrase that starts or ends with it


def find_phrases(
    reading: Reading, places: np.ndarray, telling: np.ndarray, anchored: np.ndarray, unspaced: bool
) -> Phrases:
    """Every phrase around an `anchored` token, scored by its words and by how often they come as this phrase."""
    anchors = anchored.nonzero()[0][:_MAX_ANCHOR_USES]
    room = min(len(anchors) * sum(range(MAX_TOKENS + 1)), len(anchored) * MAX_TOKENS)
    phrases = Phrases(*np.zeros((5, room), np.int32), *np.zeros((5, room)))
    slots = table_size(2 * room)
    count = _find(
        (reading.analysis.stem, reading.text, reading.cues, reading.start, reading.end, places, anchored),
        (reading.stem_keys, reading.stems.holders, telling),
        (reading.codes, reading.text_weights, _BY_LENGTH_UNSPACED if unspaced else _BY_LENGTH),
        anchors.item(-1),
        (np.zeros(slots, np.uint64), np.zeros(slots, np.int32)),
        phrases,
    )
    return Phrases(*(column[:count] for column in phrases))


def places_of(reading: Reading) -> np.ndarray:
    """For each token, from 0 to 1, how well it OPENS a phrase, sits INSIDE one and CLOSES one."""
    places = _PLACES.take(reading.roles, axis=0)
    _fit_neighbours(reading.cues, reading.roles, places)
    return places


@kernel
def _fit_neighbours(cues: np.ndarray, roles: np.ndarray, places: np.ndarray) -> None:
    for at, cue in enumerate(cues):
        before, role_before = (cues[at - 1], roles[at - 1]) if at and cues[at - 1] & JOINED else (0, NONE)
        role_after = roles[at + 1] if cue & JOINED else NONE
        opens, inside, closes = places[at, OPENS], places[at, INSIDE], places[at, CLOSES]
        if cue & NEGATION:
            opens, inside = 0.5, 0.5 if role_before in (NOUN, NAME, NONE) else 0.15
        elif cue & CONTENT and roles[at] == NONE:
            inside = 0.8  # a number
        elif cue & ARTICLE and cue & (LINK | PERSONAL) and role_before in (ACTION, STATE):
            inside = 0.8  # "save our library"
        elif cue & LINK:
            inside = 0.85 if cue & OF else 0.6
        elif roles[at] == NONE and not cue & (PERSONAL | POINTER | VAGUE | FILLER | SEQUEL):
            inside = 0.25
        if role_before == NOUN and roles[at] in (STATE, WORD):  # "payment declined", "accueil téléphonique"
            closes = 0.55
        if before & NEGATION:  # "not working" ends a phrase as well as a noun does
            opens, inside, closes = 0.0, max(inside, 0.6 * (closes > 0)), 0.9 * (closes > 0)

        # Names, compounds and hyphenated words stay whole.
        if (before | cue) & TIED:
            opens, closes = (0.0 if before & TIED else max(opens, 0.8)), (0.0 if cue & TIED else max(closes, 0.6))
            inside = max(inside, 0.9)
        if roles[at] == NAME:
            opens, closes = opens * (0.3 if role_before == NAME else 1.0), closes * (0.3 if role_after == NAME else 1.0)
        if role_after in (NOUN, NAME, WORD):
            closes *= 0.3 if roles[at] == QUALITY else 0.6
        if cue & CLITIC:
            opens, closes = opens * 0.5, closes * 0.5
        after_number = role_before == NONE and before & (CONTENT | NEGATION) == CONTENT
        if after_number or (role_before == NOUN and roles[at] == QUALITY):  # "12 year old"
            opens *= 0.3
        if at and cues[at - 1] & TITLE:  # "Mr. Lee" is more often spoken to than spoken of
            opens *= 0.1
        if role_before == NOUN and before & (PLURAL | TIED) == PLURAL and roles[at] != NONE:  # a plural ends a compound
            inside, closes = inside * 0.3, closes * (1.0 if roles[at] == STATE else 0.5)
        places[at, OPENS], places[at, INSIDE], places[at, CLOSES] = opens, inside, closes


@kernel
def _find(
    tokens: tuple[np.ndarray, ...],
    stems: tuple[np.ndarray, ...],
    whole: tuple[np.ndarray, ...],
    last_anchor: int,
    table: tuple[np.ndarray, ...],
    phrases: Phrases,
) -> int:
    stem, text, cues, start, end, places, anchored = tokens
    stem_keys, holders, telling = stems
    codes, text_weights, by_length = whole
    keys, values = table  # a phrase's number, or a spelling's votes

    # Count each phrase once a text, and each of its spellings.
    count = 0
    for first in range(last_anchor + 1):
        key, form, held = np.uint64(0), places[first, OPENS], False
        for last in range(first, first + MAX_TOKENS):
            if form == 0 or (last > first + 1 and stem[last] in (stem[first], stem[first + 1])):
                break
            key, held = key * MIX + stem_keys[stem[last]], held | (anchored[last] & (last <= last_anchor))
            if held and places[last, CLOSES] > 0:
                slot = slot_for(keys, key | _ONE)
                if keys[slot] == 0:
                    keys[slot], values[slot] = key | _ONE, count
                    phrases.first[count], phrases.lengths[count] = first, last + 1 - first
                    count += 1
                own = values[slot]
                if phrases.texts[own] == 0 or phrases.last_text[own] != text[first]:
                    phrases.last_text[own] = text[first]
                    phrases.texts[own] += 1
                    phrases.shares[own] += text_weights[text[first]]
                    phrases.shapes[own] += form * places[last, CLOSES]
                spelling = key
                for at in range(start[first], end[last]):
                    spelling = extend(spelling, np.uint64(codes[at]))
                slot = slot_for(keys, spelling | _ONE)
                keys[slot] = spelling | _ONE
                # A capital after punctuation may only start a sentence, and a verb's spelling makes a poor name.
                if (first and cues[first - 1] & JOINED) or not cues[first] & CAPITAL:
                    values[slot] += 1 + int(3 * places[last, CLOSES])
                if values[slot] > phrases.votes[own]:
                    phrases.votes[own], phrases.first[own] = values[slot], first
            form *= (cues[last] & JOINED > 0) * (places[last, INSIDE] if last > first else 1.0)

    # A phrase that mostly comes inside a longer one is a piece of it.
    for own in range(count):
        first, stop = phrases.first[own], phrases.first[own] + phrases.lengths[own]
        if phrases.shapes[own] > 0.4 * phrases.texts[own]:
            for cut in range(first + 1, stop):
                for part in (stem[first:cut], stem[cut:stop]):
                    key = np.uint64(0)
                    for each in part:
                        key = key * MIX + stem_keys[each]
                    slot = slot_for(keys, key | _ONE)
                    if keys[slot]:
                        phrases.longer[values[slot]] = max(phrases.longer[values[slot]], phrases.texts[own] - 1.0)

    read = everyone = 0.0
    for each, weight in enumerate(text_weights):
        read, everyone = read + weight * (each <= text[last_anchor]), everyone + weight
    for own in range(count):
        texts, size, words, commonest = phrases.texts[own], phrases.lengths[own], 0.0, 1e-9
        for at in range(phrases.first[own], phrases.first[own] + size):
            words += telling[stem[at]]
            phrases.marks[own] += np.int32(stem_keys[stem[at]] >> np.uint64(40)) * (cues[at] & CONTENT > 0)
            commonest = max(commonest, holders[stem[at]] * (cues[at] & NAMEABLE > 0))
        phrases.shares[own] = share = phrases.shares[own] / read
        phrases.shapes[own] /= texts
        # Of the texts that use its commonest word, how many use the whole phrase. One use may be chance.
        usual = min(share * (1 - _CHANCE[size - 1] / texts) * everyone / commonest, 1.0)
        if len(text_weights) == 1:  # a lone text or form letter repeats nothing
            usual **= 0.1
        elif texts == 1:  # one person's turn of phrase
            usual *= 0.3
        whole_phrase = 1 - 0.8 * (phrases.longer[own] / texts) ** 2
        # A verb or an adjective can name a theme in which most of the texts use it.
        shape = phrases.shapes[own] ** (1.3 - min(1.5 * share * (texts > 1), 0.8))
        phrases.scores[own] = words * np.sqrt(usual) * shape * whole_phrase * by_length[size - 1]
    return count
