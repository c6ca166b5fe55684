"""The sides of a theme on which people disagree."""

from collections import Counter

import numpy as np

from whisk_core.breakdown import field_value
from whisk_core.quotes.reading import Reading

MINORITY = 0.15  # the share of a theme that makes a side
_MOST_VALUES = 12  # a field with more, such as a name or a date, does not split people into sides
_UNDECIDED = frozenset(("neutral", "mixed", "none", "unknown", "undecided", "unsure", "n/a", "other"))


def sides_of(reading: Reading) -> list[tuple[str, np.ndarray]]:
    """Each side's name and which excerpts take it, by the first `by` field that splits the theme; largest first."""
    settings = reading.job.settings
    for field in settings.quote_options.by:
        values = [field_value(excerpt.source, field) for excerpt in reading.excerpts]
        support: Counter[str] = Counter()
        for value, excerpt in zip(values, reading.excerpts, strict=True):
            if value is not None and value.lower() not in _UNDECIDED:
                support[value] += excerpt.weight  # type: ignore[assignment]
        if not 1 < len(support) <= _MOST_VALUES:
            continue
        sides = [(members, sum(support[value] for value in members)) for members in _camps(list(support))]
        sides = sorted((side for side in sides if side[1] >= MINORITY * support.total()), key=lambda side: -side[1])
        if len(sides) > 1:
            return [
                (_name(field, members), np.array([value in members for value in values]))
                for members, _ in sides[: max(settings.quotes, 2)]
            ]
    return []


def _camps(values: list[str]) -> list[list[str]]:
    """Each value is a camp, except on a scale such as stars, whose low end and high end are."""
    if len(values) < 3 or not all(map(_is_number, values)):
        return [[value] for value in values]
    values = sorted(values, key=float)
    middle = (float(values[0]) + float(values[-1])) / 2
    return [[value for value in values if float(value) < middle], [value for value in values if float(value) > middle]]


def _name(field: str, members: list[str]) -> str:
    if len(members) > 1:
        return f"{field} {members[0]} to {members[-1]}"
    bare = _is_number(members[0]) or members[0].lower() in ("true", "false", "yes", "no")
    return f"{field} {members[0]}" if bare else members[0]


def _is_number(value: str) -> bool:
    return value.removeprefix("-").replace(".", "", 1).isdecimal()
