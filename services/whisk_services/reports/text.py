"""The report for a terminal."""

from collections.abc import Sequence
from typing import TextIO

from rich.cells import cell_len

from whisk_schemas.summary import Quote, Summary, Theme
from whisk_services.reports import wording
from whisk_services.reports.terminal import ACCENT, BOLD, FAINT, NOTICE, Screen, fit, printable, wrap

_INDENT = 2
_BAR = 16


def write_text(summaries: Sequence[Summary], out: TextIO) -> None:
    screen = Screen.of(out)
    for number, summary in enumerate(summaries):
        out.write(("\n\n" if number else "") + "\n".join(report(summary, screen)) + "\n")


def report(summary: Summary, screen: Screen) -> list[str]:
    if summary.query is not None:
        return _answer(summary, screen)
    lines = heading(summary, screen)
    themes = wording.shown_themes(summary)
    if len(themes) > 2:
        lines += ["", *overview(themes, summary, screen)]
        if any("░" in line for line in lines):
            lines += screen.paragraph("█ distinct texts, which set the order  ░ copies", FAINT, _INDENT)
    for theme in themes:
        lines += ["", *theme_section(theme, summary, screen)]
    if note := wording.hidden_note(summary):
        lines += ["", *screen.paragraph(note, FAINT)]
    if summary.unthemed:
        lines += ["", *_rule("Unthemed", _size(summary.counts.unthemed, summary), screen)]
        lines += _quotes(summary.unthemed, screen)
    if summary.rejections:
        lines += ["", *_rule("Rejected", wording.counted(summary.counts.rejected, "text"), screen)]
        for reason, count in summary.rejections.items():
            lines += screen.paragraph(f"{count:,} {reason}", indent=_INDENT)
    if brief := wording.brief(summary):
        lines += ["", *_rule("In brief", "", screen), *_quotes(brief, screen)]
    return lines


def heading(summary: Summary, screen: Screen) -> list[str]:
    tally = wording.tally(summary)
    return screen.paragraph(wording.title(summary), BOLD) + (screen.paragraph(tally, FAINT) if tally else [])


def overview(themes: Sequence[Theme], summary: Summary, screen: Screen) -> list[str]:
    """One line a theme. The solid part of a bar is the distinct texts, by which themes are ranked."""
    largest = max(1, *(theme.count for theme in themes))
    digits = len(f"{largest:,}")
    bar = _BAR if screen.width >= 64 else 0
    names = [printable(wording.name(theme)) for theme in themes]
    room = max(4, min(max(map(cell_len, names)), screen.width - _INDENT - digits - 8 - (bar and bar + 9)))
    lines = []
    for theme, name in zip(themes, names, strict=True):
        share = wording.percent(wording.share(theme.count, summary))
        line = f"{' ' * _INDENT}{fit(name, room)}  {theme.count:>{digits},}  {screen.paint(f'{share:>4}', FAINT)}"
        if bar:
            solid = max(1, round(bar * theme.distinct / largest))
            copies = round(bar * theme.count / largest) - solid
            line += "  " + screen.paint("█" * solid + "░" * copies, ACCENT)
            line += screen.paint(" new" if theme.new else " rising" if theme.rising else "", NOTICE)
        lines.append(line)
    return lines


def theme_section(theme: Theme, summary: Summary, screen: Screen) -> list[str]:
    facts = " · ".join([_size(theme.count, summary), *wording.theme_notes(theme), f"#{theme.id}"])
    lines = _rule(wording.name(theme), facts, screen)
    for breakdown in wording.breakdowns(theme):
        lines += screen.paragraph(breakdown, ACCENT, _INDENT)
    return lines + _quotes(theme.quotes, screen)


def _answer(summary: Summary, screen: Screen) -> list[str]:
    lines = screen.paragraph(wording.title(summary), BOLD)
    searched = wording.counted(summary.counts.themed + summary.counts.unthemed, "text")
    if not summary.summary:
        return lines + screen.paragraph(f"Nothing found in {searched}.", FAINT)
    return [*lines, *screen.paragraph(f"From {searched}", FAINT), "", *_quotes(summary.summary, screen)]


def _size(count: int, summary: Summary) -> str:
    return f"{wording.counted(count, 'text')} · {wording.percent(wording.share(count, summary))}"


def _rule(name: str, facts: str, screen: Screen) -> list[str]:
    """A name on the left and facts on the right, or one above the other where they do not fit."""
    name = printable(name)
    gap = screen.width - cell_len(name) - len(facts) - 2
    if gap < 2:
        return screen.paragraph(name, f"{BOLD};{ACCENT}") + screen.paragraph(facts, indent=_INDENT)
    return [f"{screen.paint(name, f'{BOLD};{ACCENT}')} {screen.paint('─' * gap, FAINT)} {facts}".rstrip()]


def _quotes(quotes: Sequence[Quote], screen: Screen) -> list[str]:
    lines = []
    for quote in quotes:
        first, *rest = wrap(wording.quotation(quote), screen.width - _INDENT - 1)
        lines += [" " * _INDENT + first, *(" " * (_INDENT + 1) + line for line in rest)]
        lines += screen.paragraph(f"— {wording.source(quote)}", FAINT, _INDENT + 3)
    return lines
