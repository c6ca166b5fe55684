"""Each theme's texts, counted by the values of a field."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from whisk_schemas.inputs import Text
from whisk_schemas.summary import Summary

MISSING = "(none)"
OTHER = "(other)"
MAX_VALUES = 50
_OWN_FIELDS = ("author", "score", "parent")


def field_value(text: Text, field: str) -> str | None:
    """A field of a text as a category, or None where it is missing or blank."""
    value = (text.meta or {}).get(field)
    if value is None and field in _OWN_FIELDS:
        value = getattr(text, field)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return None if value is None else str(value).strip() or None


def tally(counts: Mapping[str | None, int]) -> dict[str, int]:
    """Counts as they are shown: commonest first, with the values past `MAX_VALUES` added up."""
    ranked = sorted(((value or MISSING, count) for value, count in counts.items()), key=lambda row: (-row[1], row[0]))
    shown = dict(ranked[:MAX_VALUES])
    if rest := sum(count for _, count in ranked[MAX_VALUES:]):
        shown[OTHER] = shown.get(OTHER, 0) + rest
    return shown


def with_breakdowns(summary: Summary, texts: Iterable[tuple[Text, int]], fields: Sequence[str]) -> Summary:
    """The summary with exact breakdowns, given every kept text and its theme. Each adds up to its theme's count."""
    if not fields:
        return summary
    counts: defaultdict[tuple[int, str], Counter[str | None]] = defaultdict(Counter)
    for text, theme in texts:
        for field in fields:
            counts[theme, field][field_value(text, field)] += 1
    themes = [
        replace(theme, breakdown={field: tally(counts[theme.id, field]) for field in fields})
        for theme in summary.themes
    ]
    return replace(summary, themes=themes)
