"""Summaries in the forms that people and programs read. Each format imports only what it needs."""

from collections.abc import Mapping, Sequence
from typing import TextIO

import msgspec

from whisk_schemas.errors import WhiskError
from whisk_schemas.summary import Summary

FORMATS = ("text", "json", "markdown", "html", "csv")


def write_report(
    summaries: Sequence[Summary], format: str, out: TextIO, sources: Mapping[tuple[str, str], str] = {}
) -> None:
    """Write one report. `sources` maps (stream, id) to the whole of each quoted text, which only HTML shows."""
    if format == "json":
        for summary in summaries:
            out.write(msgspec.json.encode(summary).decode() + "\n")
    elif format == "text":
        from whisk_services.reports.text import write_text

        write_text(summaries, out)
    elif format == "markdown":
        from whisk_services.reports.markdown import write_markdown

        write_markdown(summaries, out)
    elif format == "csv":
        from whisk_services.reports.spreadsheet import write_csv

        write_csv(summaries, out)
    elif format == "html":
        from whisk_services.reports.html import write_html

        write_html(summaries, out, sources)
    else:
        raise WhiskError(f"there is no format {format!r}; choose from {', '.join(FORMATS)}")
