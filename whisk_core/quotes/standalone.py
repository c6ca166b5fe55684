"""Where a sentence's quote starts and ends, and how well it stands alone."""

import re

import numpy as np

from whisk_core.quotes import cues
from whisk_core.quotes.reading import Reading
from whisk_core.quotes.tune import P
from whisk_core.text.characters import CLOSER, LAST, LOWER, TERMINAL, character_table

_COMMA, _COLON, _DOT, _ELLIPSIS = map(ord, ",:.…")
_QUESTION_MARKS = "?？؟"
_MOST_OPENERS = 3
_LONG_TOKENS = 36
_LEAD = re.compile(
    r"""(?:[(\["“„«‘'¿¡「『（【《$€£#+~<>≥≤]|(?<![^\s(])[-−.](?=\d)){1,3} ?\Z|(?<=\A)(?:@\w+ (?=[a-z]))"""
)
_TRAIL = re.compile(r"(?:[\s,;:|–—-]*(?:via )?(?:https?:\S*|www\.\S+|pic\.twitter\S+)|[\s,;:|–—-]+\Z).*", re.DOTALL)


def first_tokens(reading: Reading) -> np.ndarray:
    """Each sentence's first token after openers such as "And" or "Well,", which only tie it to the one before."""
    last = len(reading.sentence) - 1
    first, ends = np.minimum(reading.analysis.token_ends[:-1], last), reading.analysis.token_ends[1:]
    for _ in range(_MOST_OPENERS):
        cue, following = reading.cues[first], reading.cues[np.minimum(first + 1, last)]
        after = reading.codes[reading.end[first]]
        subject = (after == 32) & (following & (cues.PERSONAL | cues.POINTER | cues.FILLER) > 0)
        aside = (cue & cues.ASIDE > 0) & ((after == _COMMA) | (subject & (cue & cues.VAGUE > 0)))
        skip = (aside | ((cue & cues.OPENER > 0) & ((after == 32) | (after == _COMMA)))) & (ends - first > 4)
        if not skip.any():
            break
        first = first + skip
    return first


def merits(reading: Reading, first: np.ndarray) -> np.ndarray:
    """For each sentence, 1 if nothing keeps it from standing alone, falling towards 0 with each fault."""
    analysis, codes, cue = reading.analysis, reading.codes, reading.cues
    text = analysis.sentence_text
    tokens = np.maximum(analysis.token_ends[1:] - first, 1)
    last = np.maximum(analysis.token_ends[1:] - 1, 0)
    follows = np.append(False, text[1:] == text[:-1])
    precedes = np.append(follows[1:], False)
    start, end = reading.origins + analysis.sentence_start, reading.origins + analysis.sentence_end
    opening, second = cue[first], np.minimum(first + 1, last)
    kinds = character_table()[np.minimum(codes[np.stack([start, end - 1])], LAST)] >> 24
    closed = (kinds[1] == TERMINAL) | (kinds[1] == CLOSER)
    ending = codes[end - 1]

    def count(marked: np.ndarray) -> np.ndarray:
        return reading.per_sentence(marked)

    content = count(reading.content)
    # "This bus" names its subject; "This is" and "They" do not.
    dangling = (opening & cues.POINTER > 0) * np.where(follows, 1, 0.35) * np.where(reading.content[second], 0.5, 1)
    stammers = np.append(False, analysis.word[1:] == analysis.word[:-1])
    gaps = np.maximum(end - start - count(reading.end - reading.start) - 1.6 * reading.lengths - 3, 0)
    faults = (
        1.0 * dangling
        + 0.8 * (opening & cues.SEQUEL > 0)
        + 0.3 * (cue[last] & cues.POINTER > 0)
        + 0.1 * follows * count(cue & cues.POINTER > 0)
        + 0.45 * np.minimum(count(cue & cues.PROCEDURE > 0), 4)
        + 0.3 * count((cue & cues.FILLER > 0) | stammers)
        + P.pers * np.minimum(count(cue & cues.PERSONAL > 0), 3) * 0.5
        + 0.5 * np.maximum(3 - content, 0)
        + 0.13 * np.maximum(P.short - tokens, 0)
        + 0.025 * np.maximum(tokens - _LONG_TOKENS, 0)
        + 0.5 * sum(ending == ord(mark) for mark in _QUESTION_MARKS)
        + 0.7 * ((ending == _ELLIPSIS) | ((ending == _DOT) & (codes[end - 2] == _DOT)))
        + 0.7 * ((ending == _COLON) | (ending == _COMMA))
        + 0.6 * (~closed & (precedes | (follows & (end - reading.origins > 500))))
        + 0.6 * (~closed & analysis.stop[last] & (cue[last] & cues.POINTER == 0))
        + 0.5 * (follows & (kinds[0] == LOWER) & (codes[start] < 0x250))
        + 1.5 * gaps / np.maximum(end - start, 1)
        + 5.0 * analysis.sentence_signature
    )
    return np.exp(-faults) * (reading.lengths > 0)


def span(reading: Reading, sentence: int, first: int) -> tuple[int, int]:
    """A sentence from its token `first`, less the bullets, handles and links at its ends, as offsets in its excerpt."""
    analysis = reading.analysis
    text = analysis.texts[analysis.sentence_text.item(sentence)]
    opening, end = analysis.sentence_start.item(sentence), analysis.sentence_end.item(sentence)
    start = analysis.token_start.item(first)
    if start > opening and (lead := _LEAD.search(text[opening:start])):
        start = opening + lead.start()
    words_end = analysis.token_end.item(analysis.token_ends.item(sentence + 1) - 1)
    if end > words_end and (trail := _TRAIL.search(text, words_end, min(end, words_end + 200))):
        end = trail.start()
    return start, end
