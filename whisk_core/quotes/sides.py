"""The sides of a theme on which people disagree."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from whisk_core.breakdown import field_value
from whisk_core.extensions.sentiment import tones
from whisk_core.quotes.reading import Reading

MINORITY = 0.15  # the share of a theme that makes a side
_MOST_VALUES = 12  # a field with more, such as a name or a date, does not split people into sides
_UNDECIDED = frozenset(("neutral", "mixed", "none", "unknown", "undecided", "unsure", "n/a", "other"))
_CLEAR_TONE = 1.2
_TONE_MINORITY = 0.2
_FEWEST_TEXTS = 4
_WORST_APPEAL = 0.3  # of the best: a strong tone is no reason to quote a sentence that is off the theme


def sides_of(reading: Reading, appeal: np.ndarray, outspoken: np.ndarray) -> Sequence[tuple[str | None, np.ndarray]]:
    """Each side's name and how well each sentence speaks for it, largest side first; none where people agree.

    Sides come from the first `by` field that splits the theme. Without one they come from the texts' tone, and go
    unnamed, because a lexicon is good enough to vary the quotes but not to tell a reader who is for and who against.
    Tone counts only in the `outspoken` sentences, which are plainly about the theme's subject.
    """
    settings, text = reading.job.settings, reading.analysis.sentence_text
    if not settings.quote_options.by and (len(reading.excerpts) < _FEWEST_TEXTS or np.count_nonzero(outspoken) < 2):
        return []
    english = np.array([language == "en" for language in reading.analysis.languages])
    tone = tones(reading.analysis) * english[text]
    weights, text_tone = reading.text_weights, np.bincount(text, tone, len(english))
    for field in settings.quote_options.by:
        if len(camps := _camps(reading, field)) > 1:
            # Where the sides differ in tone, a side's quote should not be its one concession to the other.
            leanings = np.array([np.average(np.tanh(text_tone), weights=weights * members) for _, members in camps])
            return [
                (name, members[text] * np.exp(1.5 * leaning * np.tanh(tone)))
                for (name, members), leaning in zip(camps, leanings - leanings.mean(), strict=True)
            ][: max(settings.quotes, 2)]

    sides = []
    for sign in (1, -1):
        members = sign * text_tone > _CLEAR_TONE
        speaks = members[text] & outspoken & (sign * tone > _CLEAR_TONE)
        if weights @ members < _TONE_MINORITY * weights.sum() or (appeal * speaks).max() < _WORST_APPEAL * appeal.max():
            return []
        sides.append((weights @ members, speaks))
    return [(None, speaks) for _, speaks in sorted(sides, key=lambda side: -side[0])]


def _camps(reading: Reading, field: str) -> list[tuple[str, np.ndarray]]:
    """Each value is a camp, except on a scale such as stars, whose low end and high end are."""
    values = [field_value(excerpt.source, field) for excerpt in reading.excerpts]
    support: defaultdict[str, float] = defaultdict(float)
    for value, excerpt in zip(values, reading.excerpts, strict=True):
        if value is not None and value.lower() not in _UNDECIDED:
            support[value] += excerpt.weight
    if len(support) > _MOST_VALUES:
        return []
    camps = [[value] for value in support]
    if len(support) > 2 and all(map(_is_number, support)):
        scale = sorted(support, key=float)
        middle = (float(scale[0]) + float(scale[-1])) / 2
        camps = [[each for each in scale if float(each) < middle], [each for each in scale if float(each) > middle]]
    sized = sorted(((sum(map(support.__getitem__, camp)), camp) for camp in camps), key=lambda pair: -pair[0])
    return [
        (_name(field, camp), np.array([value in camp for value in values]))
        for size, camp in sized
        if size >= MINORITY * sum(support.values())
    ]


def _name(field: str, camp: list[str]) -> str:
    if len(camp) > 1:
        return f"{field} {camp[0]} to {camp[-1]}"
    bare = _is_number(camp[0]) or camp[0].lower() in ("true", "false", "yes", "no")
    return f"{field} {camp[0]}" if bare else camp[0]


def _is_number(value: str) -> bool:
    return value.removeprefix("-").replace(".", "", 1).isdecimal()
