"""Reports of streams that keep changing: redrawn in place on a terminal, appended anywhere else."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, TextIO

from whisk_schemas.summary import Event, Summary
from whisk_services.reports import text, wording, write_report
from whisk_services.reports.spreadsheet import write_csv
from whisk_services.reports.terminal import FAINT, Screen, fit, printable

if TYPE_CHECKING:
    from rich.live import Live

_EVENTS_SHOWN = 3


def event_line(event: Event) -> str:
    return printable(wording.happening(event))


class LiveReport:
    """A context manager that shows updates. Text, Markdown and HTML end with the whole report when it closes."""

    def __init__(self, format: str, out: TextIO) -> None:
        self.sources: Mapping[tuple[str, str], str] = {}  # as for `write_report`; set it before closing
        self._format = format
        self._out = out
        self._latest: dict[tuple[str, str | None], Summary] = {}
        self._events: list[Event] = []
        self._display: Live | None = None
        self._report_due = False

    def __enter__(self) -> "LiveReport":
        return self

    def __exit__(self, *_: object) -> None:
        if self._display:
            self._display.stop()
        elif self._report_due and self._format == "text":
            self._out.write("\n")
        if self._report_due:
            write_report(list(self._latest.values()), self._format, self._out, self.sources)
        self._out.flush()

    def update(self, summaries: Sequence[Summary], events: Iterable[Event] = ()) -> None:
        """Show the summaries that changed. Only the text format shows events."""
        screen = Screen.of(self._out)
        previous = self._latest
        self._latest = previous | {(summary.stream, summary.query): summary for summary in summaries}
        if self._format == "json":
            write_report(summaries, "json", self._out)
        elif self._format == "csv":
            write_csv(summaries, self._out, header=bool(summaries) and not previous)
        elif self._format != "text":
            self._report_due = True
        elif screen.height:
            self._events = [*self._events, *events][-_EVENTS_SHOWN:]
            self._redraw(self._frame(screen, screen.height - 1))
        else:
            for summary in summaries:
                self._append(summary, previous.get((summary.stream, summary.query)), screen)
            self._out.writelines(f"  {event_line(event)}\n" for event in events)
        self._out.flush()

    def _append(self, summary: Summary, previous: Summary | None, screen: Screen) -> None:
        """A whole report the first time; after that a line of counts and any theme not seen before."""
        if previous is None or (summary.query is not None and summary.summary != previous.summary):
            lines = text.report(summary, screen)
        elif summary.query is None and summary != previous:
            self._report_due = True
            known = {theme.id for theme in previous.themes}
            lines = [printable(f"{wording.title(summary)} ({wording.tally(summary)})".removesuffix(" ()"))]
            for theme in wording.shown_themes(summary):
                if theme.id not in known:
                    lines += ["", *text.theme_section(theme, summary, screen)]
        else:
            return
        self._out.write("\n".join(lines) + ("\n\n" if len(lines) > 1 else "\n"))

    def _frame(self, screen: Screen, height: int) -> list[str]:
        footer = [screen.paint(fit(event_line(event), screen.width), FAINT) for event in self._events]
        room = max(4, (height - len(footer)) // max(len(self._latest), 1))
        lines = []
        for summary in list(self._latest.values())[:height]:
            lines += [*_glance(summary, screen, room - 1), ""]
        return lines[: height - len(footer)] + footer

    def _redraw(self, lines: list[str]) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.text import Text

        if self._display is None:
            console = Console(file=self._out)
            self._display = Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False)
            self._display.start()
        self._report_due = True
        self._display.update(Text.from_ansi("\n".join(lines), no_wrap=True), refresh=True)


def _glance(summary: Summary, screen: Screen, height: int) -> list[str]:
    """As much as fits in `height` lines: the counts, the largest themes, and a quote under each if there is room."""
    themes = wording.shown_themes(summary)
    if summary.query is not None or not themes:
        return text.report(summary, screen)[:height]
    lines = [*text.heading(summary, screen), ""]
    room = height - len(lines)
    shown = themes if len(themes) <= room else themes[: max(room - 1, 0)]
    for theme, line in zip(shown, text.overview(themes, summary, screen), strict=False):
        lines.append(line)
        if 2 * len(themes) <= room and theme.quotes:
            lines.append(screen.paint(fit(f"    {wording.quotation(theme.quotes[0])}", screen.width), FAINT))
    if len(shown) < len(themes):
        lines.append(screen.paint(f"  and {len(themes) - len(shown):,} more", FAINT))
    return lines[:height]
