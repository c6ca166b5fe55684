"""Where a sentence's quote starts and ends. Only what carries no meaning is left out."""

import re

import numpy as np

from whisk_core.jit import kernel
from whisk_core.quotes.cues import ASIDE, FILLER, GREETING, OPENER, PERSONAL, POINTER, TITLE, VAGUE
from whisk_core.quotes.reading import Reading

_SPACE, _COMMA, _DOT, _CLOSING_BRACKET, _ZERO, _NINE = map(ord, " ,.)09")
_LEAD = re.compile(r"""(?:[(\["“„«‘'¿¡「『（【《$€£#+~<>≥≤]|(?<![^\s(])[-−.](?!\s)){1,3}\Z|« \Z""")
_TRAIL = re.compile(r"[\s,;:|–—-]*(?:(?:via )?(?:https?:|www\.|pic\.twitter)|\Z)")


@kernel
def first_token(
    at: int, last: int, english: bool, start: np.ndarray, end: np.ndarray, cues: np.ndarray, codes: np.ndarray
) -> int:
    """Pass over a greeting, an item's number, "Mr. Chairman," and openers such as "And" or "Well,"."""
    while at < last:
        cue, after = cues[at], codes[end[at]]
        comma, space = after == _COMMA, after == _SPACE
        leads_in = cue & VAGUE > 0 and space and cues[at + 1] & (PERSONAL | POINTER | FILLER) > 0
        opener = (cue & OPENER > 0 and (comma or space)) or (cue & ASIDE > 0 and (comma or leads_in))
        address = cue & TITLE > 0 and (comma or (cues[at + 1] & TITLE > 0 and codes[end[at + 1]] == _COMMA))
        number = end[at] - start[at] < 3 and _ZERO <= codes[start[at]] <= _NINE and codes[end[at] + 1] == _SPACE
        item = number and (after == _CLOSING_BRACKET or (after == _DOT and english))  # "3. Mai" is a date
        if not (cue & GREETING or (last - at > 3 and (opener or address or item))):
            break
        at += 1
    return at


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
