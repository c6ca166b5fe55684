"""Where a sentence's quote starts and ends, and how well it stands alone."""

import re

import numpy as np

from whisk_core.jit import kernel
from whisk_core.quotes.cues import (
    ASIDE,
    CONDITION,
    FILLER,
    GREETING,
    OPENER,
    PERSONAL,
    POINTER,
    PROCEDURE,
    SEQUEL,
    SOMEONE,
    SOMETHING,
    VAGUE,
    WEAK,
)
from whisk_core.quotes.reading import Reading
from whisk_core.text.characters import CLOSER, LOWER, TERMINAL, character_table, kind_of

_SPACE, _COMMA, _COLON, _DOT, _ELLIPSIS, _BRACKET, _DASH = map(ord, " ,:.…(—")
_QUESTION, _WIDE_QUESTION, _ARABIC_QUESTION = map(ord, "?？؟")
_LAST_LATIN = 0x24F
_SHORT_TOKENS, _LONG_TOKENS = 6, 32
_ENOUGH_SUBSTANCE = 2.5
_CUT_AFTER = 500  # an excerpt this long that ends in mid-sentence was probably cut there
# Markup, transcribers' notes, broken speech and tags.
_CLUTTER = np.isin(np.arange(_ELLIPSIS + 2), list(map(ord, "<{[…#@|\\")))

_HOUSEKEEPING_WORDS = frozenset(("welcome", "order", "floor", "proceed", "move", "item", "participating"))
_HOUSEKEEPING = re.compile(
    r"^\W*welcome\b|\bwelcome (?:\w+ )?to (?:the|this|our|today)|\b(?:meeting|come|hearing)\b.{0,40} to order\W*$"
    r"|\bha(?:s|ve) the floor\b|\b(?:now|we'll|will) (?:proceed|move on) (?:to|with)\b|^item \d|participating via",
    re.IGNORECASE,
)
_LEAD = re.compile(r"""(?:[(\["“„«‘'¿¡「『（【《$€£#+~<>≥≤]|(?<![^\s(])[-−.](?!\s)){1,3}\Z|« \Z""")
_TRAIL = re.compile(r"[\s,;:|–—-]*(?:(?:via )?(?:https?:|www\.|pic\.twitter)|\Z)")


def appraise(reading: Reading) -> tuple[np.ndarray, np.ndarray]:
    """For each sentence, its quote's first token and its merit: 1 with no fault, falling towards 0 with each."""
    analysis = reading.analysis
    negation = analysis.negation[analysis.word]
    substance = reading.substance[analysis.stem] * (reading.content & ~negation)
    first, faults = np.empty(len(reading.lengths), np.int64), np.empty(len(reading.lengths))
    _find_first_tokens(analysis.token_ends, reading.cues, reading.codes[reading.end], first)
    _sum_faults(
        (analysis.token_ends, reading.origins, analysis.sentence_start, analysis.sentence_end, first),
        (reading.start, reading.end, analysis.word, reading.cues, substance, negation, analysis.stop),
        reading.codes,
        character_table(),
        _CLUTTER,
        faults,
    )
    # Among writers who use capitals, a small first letter marks a piece of something longer.
    initials = reading.codes[reading.origins + analysis.sentence_start]
    small = (initials >= ord("a")) & (initials <= ord("z"))
    faults += small * 0.7 * (1 - np.count_nonzero(small) / len(small)) ** 4
    faults[_housekeeping(reading)] += 2
    return first, np.exp(-faults - 5 * analysis.sentence_signature)


def _housekeeping(reading: Reading) -> list[int]:
    """The sentences that open or run a meeting in words that are innocent one by one."""
    analysis, found = reading.analysis, []
    if not _HOUSEKEEPING_WORDS.isdisjoint(analysis.words):
        telling = np.array([word in _HOUSEKEEPING_WORDS for word in analysis.words])[analysis.word]
        found = np.unique(reading.sentence[telling]).tolist()
    return [sentence for sentence in found if _HOUSEKEEPING.search(analysis.sentence(sentence))]


@kernel
def _find_first_tokens(token_ends: np.ndarray, cues: np.ndarray, after: np.ndarray, first: np.ndarray) -> None:
    """Pass over a greeting, and openers such as "And" or "Well," that only tie a sentence to the one before."""
    for sentence in range(len(first)):
        at, stop = np.int64(token_ends[sentence]), token_ends[sentence + 1]
        while at < stop - 1:
            comma, space = after[at] == _COMMA, after[at] == _SPACE
            leads_in = cues[at] & VAGUE > 0 and space and cues[at + 1] & (PERSONAL | POINTER | FILLER) > 0
            opener = (cues[at] & OPENER > 0 and (comma or space)) or (cues[at] & ASIDE > 0 and (comma or leads_in))
            if not (cues[at] & GREETING > 0 or (opener and stop - at > 4)):
                break
            at += 1
        first[sentence] = at


@kernel
def _sum_faults(
    sentences: tuple[np.ndarray, ...],
    tokens: tuple[np.ndarray, ...],
    codes: np.ndarray,
    table: np.ndarray,
    clutter: np.ndarray,
    faults: np.ndarray,
) -> None:
    token_ends, origins, sentence_start, sentence_end, firsts = sentences
    start, end, word, cues, substance, negation, stop = tokens
    for sentence in range(len(faults)):
        first, last, origin = firsts[sentence], token_ends[sentence + 1] - 1, origins[sentence]
        if last < first:
            faults[sentence] = np.inf
            continue
        opening, close = origin + sentence_start[sentence], origin + sentence_end[sentence] - 1
        follows = sentence > 0 and origins[sentence - 1] == origin
        precedes = sentence + 1 < len(faults) and origins[sentence + 1] == origin

        # Words that point at something unsaid, run a meeting, or stumble
        fault, said, named, letters = 0.0, 0.0, 0, 0
        for at in range(first, last + 1):
            cue = cues[at]
            if cue & POINTER:
                # "This bus" names its subject; "This is" and "They" do not. Later on they may point within the quote.
                loose = 1.1 if named == 0 else (1.0 if cue & (SOMEONE | SOMETHING) else 0.3) / named
                loose += 0.3 * (at == last) + 0.1 * (cue & SOMEONE > 0)
                with_noun = at < last and substance[at + 1] > 0 and cue & SOMEONE == 0
                fault += loose * (0.45 if with_noun else 1.0) * (1.0 if follows or cue & SOMEONE else 0.5)
            fault += 0.55 * (cue & PROCEDURE > 0) + 0.35 * (cue & FILLER > 0) + 0.1 * (cue & PERSONAL > 0)
            fault += 0.08 * (cue & VAGUE > 0) + 0.3 * (at > first and word[at] == word[at - 1])
            said += substance[at] * (0.5 if cue & WEAK else 1.0)
            named += substance[at] > 0
            letters += end[at] - start[at]
        for at in range(start[first], close):
            fault += 0.3 * (codes[at] < len(clutter) and clutter[codes[at]])
        size, length = last + 1 - first, close + 1 - start[first]
        fault = min(fault, 3.0) + 1.5 * max(length - letters - 1.6 * size - 3, 0.0) / length

        # Too little said, or too much
        fault += 0.5 * max(_ENOUGH_SUBSTANCE - said, 0.0) + 0.13 * max(_SHORT_TOKENS - size, 0)
        fault += 0.035 * max(size - _LONG_TOKENS, 0) + 5.0 * (cues[last] & GREETING > 0)

        # A start that leans on the sentence before
        fault += 0.8 * (cues[first] & SEQUEL > 0) + 0.8 * (negation[first] & (codes[end[first]] == _COMMA))
        if kind_of(table, codes[start[first]]) == LOWER and codes[start[first]] <= _LAST_LATIN:
            fault += 0.3 if first > token_ends[sentence] else 0.5 * follows
            fault += 0.8 * ((codes[opening] == _DASH) | (codes[opening] == _ELLIPSIS) | (codes[opening] == _DOT))
        fault += 0.5 * (follows & (codes[opening] == _BRACKET)) + 0.8 * ((cues[first] & CONDITION > 0) & (size < 8))

        # An end that asks, trails off or was cut
        ending, kind = codes[close], kind_of(table, codes[close])
        fault += 0.5 * ((ending == _QUESTION) | (ending == _WIDE_QUESTION) | (ending == _ARABIC_QUESTION))
        fault += 0.7 * ((ending == _ELLIPSIS) | ((ending == _DOT) & (codes[close - 1] == _DOT)))
        fault += 0.7 * ((ending == _COLON) | (ending == _COMMA) | (ending == _DASH))
        if (kind != TERMINAL) & (kind != CLOSER):
            fault += 0.6 * (precedes | (follows & (close - origin > _CUT_AFTER)))
            fault += 0.6 * (stop[last] & (cues[last] & POINTER == 0))
        faults[sentence] = fault


def span(reading: Reading, sentence: int, first: int) -> tuple[int, int]:
    """A sentence from its token `first`, less the bullets, handles and links at its ends, as offsets in its excerpt."""
    analysis = reading.analysis
    text = analysis.texts[analysis.sentence_text.item(sentence)]
    opening, end = analysis.sentence_start.item(sentence), analysis.sentence_end.item(sentence)
    start = analysis.token_start.item(first)
    if start > opening and (lead := _LEAD.search(text, max(opening, start - 3), start)):
        start = lead.start()
    words_end = analysis.token_end.item(analysis.token_ends.item(sentence + 1) - 1)
    end = min(end, words_end + 100)
    if end > words_end and (trail := _TRAIL.search(text, words_end, end)):
        end = trail.start()
    return start, end
