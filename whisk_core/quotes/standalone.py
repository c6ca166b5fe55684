"""How well a sentence stands alone."""

import re

import numpy as np

from whisk_core.jit import kernel
from whisk_core.quotes.cues import (
    AUXILIARY,
    BACKWARD,
    CLITIC,
    CONDITION,
    CONTENT,
    DEFINITE,
    FILLER,
    GREETING,
    INFLECTED,
    JOINED,
    LINK,
    LISTENER,
    NEGATION,
    PARTICIPLE,
    PERSONAL,
    PLURAL,
    POINTER,
    PROCEDURE,
    SEQUEL,
    SEVERAL,
    SHOWING,
    SOMEONE,
    SOMETHING,
    STOP,
    THAT,
    VAGUE,
    VERB,
    WEAK,
)
from whisk_core.quotes.grammar import ACTION, MANNER, NAME, NONE, NOUN, QUALITY, WORD
from whisk_core.quotes.reading import Reading
from whisk_core.quotes.trimming import first_token
from whisk_core.text.characters import CLOSER, LOWER, TERMINAL, character_table, kind_of

_COMMA, _COLON, _DOT, _ELLIPSIS, _BRACKET, _CLOSING_BRACKET, _DASH, _QUOTE = map(ord, ',:.…()—"')
_QUESTIONS = tuple(map(ord, "?？؟"))
_SMALL_A, _SMALL_Z = map(ord, "az")
_FINITE = AUXILIARY | VERB | INFLECTED | PARTICIPLE | CLITIC
_LAST_LATIN = 0x24F
_SHORT_TOKENS, _LONG_TOKENS = 6, 30
_ENOUGH_SUBSTANCE = 2.5
_FAMILIAR = 0.05  # "this plan" needs no introduction where this share of the stream speaks of the plan
_CUT_AFTER = 500  # an excerpt this long that ends in mid-sentence was probably cut there
# Markup, transcribers' notes, broken speech and tags.
_CLUTTER = np.zeros(_ELLIPSIS + 1, np.bool_)
_CLUTTER[list(map(ord, "<>{[…#@|\\`*="))] = True

_HOUSEKEEPING_WORDS = frozenset(("welcome", "order", "floor", "proceed", "move", "item", "participating"))
_HOUSEKEEPING = re.compile(
    r"^\W*welcome\b|\bwelcome (?:\w+ )?to (?:the|this|our|today)|\b(?:meeting|come|hearing)\b.{0,40} to order\W*$"
    r"|\bha(?:s|ve) the floor\b|\b(?:now|we'll|will) (?:proceed|move on) (?:to|with)\b|^item \d|participating via",
    re.IGNORECASE,
)


def appraise(reading: Reading) -> tuple[np.ndarray, np.ndarray]:
    """For each sentence, its quote's first token and its merit: 1 with no fault, falling towards 0 with each."""
    analysis, stems = reading.analysis, reading.stems
    first, faults = np.empty(len(reading.lengths), np.int64), np.empty(len(reading.lengths))
    english = np.array([language == "en" for language in analysis.languages])[analysis.sentence_text]
    _sum_faults(
        (analysis.token_ends, reading.origins, analysis.sentence_start, analysis.sentence_end, english),
        (reading.start, reading.end, analysis.stem, reading.cues, reading.roles),
        (stems.substance, stems.stream_shares),
        reading.codes,
        character_table(),
        first,
        faults,
    )
    for sentence in _housekeeping(reading):
        faults[sentence] += 2
    return first, np.exp(-faults - 5 * analysis.sentence_signature)


def _housekeeping(reading: Reading) -> list[int]:
    """The sentences that open or run a meeting in words that are innocent one by one."""
    analysis, found = reading.analysis, set()
    for word in _HOUSEKEEPING_WORDS.intersection(analysis.words):
        found.update(reading.sentence[analysis.word == analysis.words.index(word)].tolist())
    return [sentence for sentence in found if _HOUSEKEEPING.search(analysis.sentence(sentence))]


@kernel
def _sum_faults(
    sentences: tuple[np.ndarray, ...],
    tokens: tuple[np.ndarray, ...],
    stems: tuple[np.ndarray, ...],
    codes: np.ndarray,
    table: np.ndarray,
    firsts: np.ndarray,
    faults: np.ndarray,
) -> None:
    token_ends, origins, sentence_start, sentence_end, english = sentences
    start, end, stem, cues, roles = tokens
    substance, stream_shares = stems
    capitals = questions = 0.0
    for sentence in range(len(faults)):
        questions += (codes[origins[sentence] + sentence_end[sentence] - 1] in _QUESTIONS) / len(faults)
        capitals += (not _SMALL_A <= codes[origins[sentence] + sentence_start[sentence]] <= _SMALL_Z) / len(faults)

    for sentence in range(len(faults)):
        whole, last, origin = np.int64(token_ends[sentence]), np.int64(token_ends[sentence + 1] - 1), origins[sentence]
        firsts[sentence] = first = first_token(whole, last, english[sentence], start, end, cues, codes)
        if last < first:
            faults[sentence] = np.inf
            continue
        opening, close = origin + sentence_start[sentence], origin + sentence_end[sentence] - 1
        follows = sentence > 0 and origins[sentence - 1] == origin
        precedes = sentence + 1 < len(faults) and origins[sentence + 1] == origin

        # Words that point at something unsaid, run a meeting, or stumble
        fault = _dangling(first, last, follows, cues, roles, stem, stream_shares)
        said, padding, letters, has_verb, lead_in, commas = 0.0, 0.0, 0, False, False, 0
        for at in range(first, last + 1):
            cue = cues[at]
            fault += 0.55 * (cue & PROCEDURE > 0) + 0.35 * (cue & FILLER > 0)
            padding += 0.08 * (cue & VAGUE > 0) + 0.1 * (cue & PERSONAL > 0) + 0.12 * (cue & LISTENER > 0)
            fault += (0.4 if at < first + 4 else 0.15) * (cue & BACKWARD > 0)
            fault += 0.3 * (at > first and stem[at] == stem[at - 1])
            for earlier in range(max(first, at - 12), at - 1):
                fault += 0.15 * (at < last and stem[earlier] == stem[at] and stem[earlier + 1] == stem[at + 1])
            said += substance[stem[at]] * (cue & (CONTENT | NEGATION) == CONTENT) * (0.5 if cue & WEAK else 1.0)
            letters += end[at] - start[at]
            has_verb |= (cue & _FINITE > 0) | (roles[at] == ACTION) | (roles[at] == WORD)
            if codes[end[at]] == _COMMA:
                lead_in |= not commas and at < first + 3 and said < 1 and roles[at] != NAME  # "As I said,"
                commas += 1
        size, length = last + 1 - first, close + 1 - start[first]
        fault += padding * min(np.sqrt(12 / size), 1.0)
        fault = min(fault + _clutter(codes[max(start[first] - 1, opening) : close + 1]), 3.0)
        fault += 1.5 * max(length - letters - 1.6 * size - 3, 0.0) / length

        # Too little said, or too much
        fault += 0.5 * max(_ENOUGH_SUBSTANCE - said, 0.0) + 0.13 * max(_SHORT_TOKENS - size, 0)
        fault += 0.035 * max(size - _LONG_TOKENS, 0) + 5.0 * (cues[last] & GREETING > 0)

        # No verb, no subject, or no main clause
        second = min(first + 1, last)
        fault += 0.45 * (english[sentence] and not has_verb)
        fault += 0.45 * (cues[second if roles[first] == MANNER else first] & (INFLECTED | PARTICIPLE) > 0)
        fault += 0.6 * (not commas and (cues[first] | cues[second] * (cues[first] & STOP > 0)) & CONDITION > 0)

        # A start that leans on the sentence before
        fault += 0.8 * (cues[first] & SEQUEL > 0)
        fault += 0.8 * (cues[first] & NEGATION > 0 and (codes[end[first]] == _COMMA or cues[second] & VAGUE > 0))
        fault += 0.35 * lead_in + 0.15 * follows + 0.5 * (follows & (codes[opening] == _BRACKET))
        if follows and cues[first] & DEFINITE and roles[second] != NAME:
            fault += 0.25 * (stream_shares[stem[second]] < _FAMILIAR)
        if kind_of(table, codes[start[first]]) == LOWER and codes[start[first]] <= _LAST_LATIN:
            # Among writers who use capitals, a small first letter marks a piece of something longer.
            fault += 0.5 * (first > whole or follows) + 0.7 * capitals**4 * (_SMALL_A <= codes[opening] <= _SMALL_Z)
            fault += 0.8 * ((codes[opening] == _DASH) | (codes[opening] == _ELLIPSIS) | (codes[opening] == _DOT))

        # An end that asks, trails off or was cut
        ending, kind = codes[close], kind_of(table, codes[close])
        fault += 0.7 * (ending in _QUESTIONS) * min(max(1.3 - 2.5 * questions, 0.1), 1.0)  # unless that is the theme
        fault += 0.7 * ((ending == _ELLIPSIS) | ((ending == _DOT) & (codes[close - 1] == _DOT)))
        fault += 0.7 * ((ending == _COLON) | (ending == _COMMA) | (ending == _DASH))
        fault += 0.3 * (cues[last] & (LINK | AUXILIARY) > 0)
        if (kind != TERMINAL) & (kind != CLOSER):
            fault += 0.6 * (precedes | (follows & (close - origin > _CUT_AFTER)))
            fault += 0.6 * (cues[last] & (STOP | POINTER) == STOP)
        faults[sentence] = fault


@kernel
def _clutter(codes: np.ndarray) -> float:
    """The fault of markup, and of a bracket or quotation mark that lacks its partner."""
    marks = brackets = quotes = 0
    for code in codes:
        if code < len(_CLUTTER) and _CLUTTER[code]:
            marks += 1
        brackets += (code == _BRACKET) - (code == _CLOSING_BRACKET)
        quotes += code == _QUOTE
    return 0.3 * marks + 0.4 * (brackets > 0) + 0.4 * (quotes % 2)


@kernel
def _dangling(
    first: int,
    last: int,
    follows: bool,
    cues: np.ndarray,
    roles: np.ndarray,
    stem: np.ndarray,
    stream_shares: np.ndarray,
) -> float:
    """The fault of words such as "this" and "they", less where the quote has named what they could stand for."""
    fault, nouns, name, plural = 0.0, 0, False, False
    for at in range(first, last + 1):
        cue, role = cues[at], roles[at]
        if cue & POINTER:
            loose = 1.1 if nouns == 0 else (0.8 if cue & (SOMEONE | SOMETHING) else 0.3) / nouns
            before_noun = cue & JOINED > 0 and roles[at + 1] != NONE and roles[at + 1] != ACTION
            if cue & SOMEONE:
                known = name or (plural if cue & SEVERAL else nouns > 0 and before_noun)
                loose = 0.1 + (loose if known else max(loose, 0.8))
            elif before_noun:
                # "That" also joins clauses, but not at the start or after a preposition.
                shows = cue & SHOWING or (cue & THAT and (at == first or cues[at - 1] & LINK))
                noun = min(at + 1 + (roles[at + 1] == QUALITY), last)
                loose = 0.8 if shows and stream_shares[stem[noun]] < _FAMILIAR else 0.45 * loose
            fault += (loose + 0.3 * (at == last)) * (1.0 if follows or cue & SOMEONE else 0.6)
        nouns += role in (NOUN, NAME, WORD) and not cue & WEAK
        name |= role == NAME or (at == first and role == NOUN)
        plural |= cue & PLURAL > 0 and role != NONE
    return fault
