"""The report as CSV: one row a quote."""

import csv
import re
from collections.abc import Iterator, Sequence
from typing import Any, TextIO

from whisk_schemas.summary import Quote, Summary
from whisk_services.reports import wording

COLUMNS = (
    *("stream", "query", "version", "section", "theme", "label", "count", "share", "distinct", "mentions", "breakdown"),
    *("quote", "id", "start", "end", "copies", "verbatim", "author", "time", "position"),
)
_FORMULA = re.compile(r"[\t\r]|\s*[-=+@－＝＋＠]")


def inert(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def write_csv(summaries: Sequence[Summary], out: TextIO, header: bool = True) -> None:
    # Quoting all text keeps it in one cell in spreadsheets that split on semicolons too.
    writer = csv.DictWriter(out, COLUMNS, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    if header:
        out.write(",".join(COLUMNS) + "\n")
    for summary in summaries:
        for row in _rows(summary):
            row |= {"stream": summary.stream, "query": summary.query, "version": summary.version}
            writer.writerow({column: inert(cell) for column, cell in row.items()})


def _rows(summary: Summary) -> Iterator[dict[str, Any]]:
    if summary.query is None:
        for theme in wording.shown_themes(summary):
            about = {"section": "theme", "theme": theme.id, "label": wording.name(theme)}
            about |= {**_size(theme.count, summary), "distinct": theme.distinct, "mentions": theme.mentions}
            yield from _section(about | {"breakdown": "; ".join(wording.breakdowns(theme))}, theme.quotes)
        if summary.counts.unthemed:
            yield from _section({"section": "unthemed", **_size(summary.counts.unthemed, summary)}, summary.unthemed)
        for reason, count in summary.rejections.items():
            yield {"section": "rejected", "label": reason, "count": count}
    labels: dict[int | None, str] = {theme.id: wording.name(theme) for theme in summary.themes}
    for quote in summary.summary:
        yield {"section": "summary", "theme": quote.theme, "label": labels.get(quote.theme), **_cells(quote)}


def _size(count: int, summary: Summary) -> dict[str, Any]:
    return {"count": count, "share": round(wording.share(count, summary), 4)}


def _section(about: dict[str, Any], quotes: Sequence[Quote]) -> list[dict[str, Any]]:
    return [about | _cells(quote) for quote in quotes] or [about]


def _cells(quote: Quote) -> dict[str, Any]:
    time = wording.moment(quote.time)
    return {
        "quote": quote.text,
        "id": quote.id,
        "start": quote.start,
        "end": quote.end,
        "copies": quote.copies,
        "verbatim": str(quote.verbatim).lower(),
        "author": quote.author,
        "time": time and time.isoformat(timespec="seconds"),
        "position": wording.position(quote),
    }
