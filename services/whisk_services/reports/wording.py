"""The phrases that the written reports share. They hold users' text as it came: each format escapes it."""

from datetime import UTC, datetime, timedelta

from whisk_schemas.inputs import DEFAULT_STREAM
from whisk_schemas.summary import Event, Quote, Summary, Theme

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MOST_VALUES = 6
LONGEST_RECORDING = 1e7  # seconds; a larger number is a date


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def share(count: int, summary: Summary) -> float:
    """A count as a part of the texts that were summarized: the themed and the unthemed."""
    return count / max(summary.counts.themed + summary.counts.unthemed, 1)


def percent(part: float) -> str:
    if 0 < part < 0.01:
        return "<1%"
    return ">99%" if 0.99 < part < 1 else f"{part:.0%}"


def moment(seconds: float | None) -> datetime | None:
    try:
        return None if seconds is None else _EPOCH + timedelta(seconds=seconds)
    except (OverflowError, ValueError):
        return None


def position(quote: Quote) -> float | None:
    """Seconds into the recording that the quote comes from."""
    seconds = (quote.meta or {}).get("position")
    return seconds if isinstance(seconds, int | float) and 0 <= seconds < LONGEST_RECORDING else None


def shown_themes(summary: Summary) -> list[Theme]:
    return [theme for theme in summary.themes if not theme.hidden]


def name(theme: Theme) -> str:
    """Leftovers share no subject, so their label alone would mislead."""
    return f"Leftovers ({theme.label})" if theme.noise else theme.label


def title(summary: Summary) -> str:
    stream = "" if summary.stream == DEFAULT_STREAM else f"{summary.stream}: "
    if summary.query is not None:
        return f"{stream}On “{summary.query}”"
    if not summary.counts.received:
        return f"{stream}No texts"
    themes = counted(len(summary.themes), "theme") if summary.themes else "no themes"
    return f"{stream}{counted(summary.counts.received, 'text')}, {themes}"


def tally(summary: Summary) -> str:
    """Where every text went."""
    counts = summary.counts
    parts = {
        "in themes": counts.themed,
        "unthemed": counts.unthemed,
        "empty": counts.empty,
        "received twice": counts.redelivered,
        "rejected": counts.rejected,
    }
    return " · ".join(f"{count:,} {kind}" for kind, count in parts.items() if count)


def hidden_note(summary: Summary) -> str:
    hidden = [theme.count for theme in summary.themes if theme.hidden]
    return f"Not shown: {counted(len(hidden), 'hidden theme')} with {counted(sum(hidden), 'text')}." if hidden else ""


def brief(summary: Summary) -> list[Quote]:
    """The overall summary, unless it would only repeat a report that is a few lines long."""
    themes = shown_themes(summary)
    quoted = {quote.text for quotes in (summary.unthemed, *(theme.quotes for theme in themes)) for quote in quotes}
    return [] if len(themes) < 3 and all(quote.text in quoted for quote in summary.summary) else summary.summary


def theme_notes(theme: Theme) -> list[str]:
    notes = []
    if theme.distinct != theme.count:
        notes.append(f"{theme.distinct:,} distinct")
    if theme.mentions > theme.count:
        notes.append(f"mentioned in {theme.mentions:,}")
    marks = {"new": theme.new, "rising": theme.rising}
    return notes + [mark for mark, applies in marks.items() if applies]


def breakdowns(theme: Theme) -> list[str]:
    lines = []
    for field, counts in theme.breakdown.items():
        ranked = sorted(counts.items(), key=lambda item: -item[1])
        parts = [f"{value} {count:,}" for value, count in ranked[:_MOST_VALUES]]
        if rest := ranked[_MOST_VALUES:]:
            parts.append(f"{len(rest):,} more with {sum(count for _, count in rest):,}")
        if parts:
            lines.append(f"{field}: {' · '.join(parts)}")
    return lines


def quotation(quote: Quote) -> str:
    """Only a person's exact words get quotation marks."""
    return f"“{quote.text}”" if quote.verbatim else quote.text


def source(quote: Quote) -> str:
    """Who said it and where to check it."""
    copies = f"{quote.copies:,} copies" if quote.copies > 1 else None
    parts = [speaker(quote), f"id {quote.id}", clock(quote) or _date(quote), (quote.notes or {}).get("side"), copies]
    return " · ".join(str(part) for part in (*parts, alteration(quote), quote.pinned and "pinned") if part)


def speaker(quote: Quote) -> str | None:
    """A bare number would not read as a person, and nobody said a generated sentence."""
    who = f"author {quote.author}" if quote.author and quote.author.isdecimal() else quote.author
    return f"based on {who}" if who and not quote.verbatim and _change(quote) == "generated" else who


def alteration(quote: Quote) -> str | None:
    return None if quote.verbatim else f"{_change(quote)}, not verbatim"


def _change(quote: Quote) -> str:
    notes = quote.notes or {}
    return "shortened" if "cuts" in notes else "joined" if "parts" in notes else "generated"


def clock(quote: Quote) -> str | None:
    seconds = position(quote)
    return None if seconds is None else f"at {timedelta(seconds=int(seconds))}"


def _date(quote: Quote) -> str | None:
    time = moment(quote.time)
    return f"{time:%Y-%m-%d %H:%M} UTC".removesuffix(" 00:00 UTC") if time else None


def happening(event: Event) -> str:
    theme = f"#{event.theme} {event.label}".strip()
    texts = counted(event.count, "text")
    phrases = {
        "born": f"is a new theme with {texts}",
        "surging": f"is rising, now {texts}",
        "merged": f"merged into #{event.other}",
        "split": f"split from #{event.other} with {texts}",
        "faded": "faded",
    }
    stream = "" if event.stream == DEFAULT_STREAM else f"{event.stream}: "
    return f"{stream}{theme} {phrases[event.kind]}"
