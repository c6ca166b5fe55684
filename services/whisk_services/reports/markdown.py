"""The report as Markdown."""

import re
from collections.abc import Iterator, Sequence
from typing import TextIO

from whisk_schemas.summary import Quote, Summary
from whisk_services.reports import wording
from whisk_services.reports.terminal import printable

# Inline markup, then what would start a list or a rule at the head of a line.
_MARKUP = re.compile(r"[\\`*_\[\]<>|#&~$]|^[-+=]|(?<=\d)[.)](?= |$)")


def write_markdown(summaries: Sequence[Summary], out: TextIO) -> None:
    out.write("\n".join(f"{block}\n" for summary in summaries for block in _blocks(summary) if block))


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text).strip())


def _blocks(summary: Summary) -> Iterator[str]:
    yield f"# {_escape(wording.title(summary))}"
    if summary.query is not None:
        yield from _quotes(summary.summary) if summary.summary else ["Nothing found."]
        return
    yield wording.tally(summary)
    if brief := wording.brief(summary):
        yield "## In brief"
        yield from _quotes(brief)
    for theme in wording.shown_themes(summary):
        yield f"## {_escape(wording.name(theme))}"
        yield " · ".join([_size(theme.count, summary), *wording.theme_notes(theme), f"theme {theme.id}"])
        yield "\n".join(f"- {_escape(line)}" for line in wording.breakdowns(theme))
        yield from _quotes(theme.quotes)
    yield wording.hidden_note(summary)
    if summary.unthemed:
        yield "## Unthemed"
        yield _size(summary.counts.unthemed, summary)
        yield from _quotes(summary.unthemed)
    if summary.rejections:
        yield "## Rejected"
        yield "\n".join(f"- {count:,} {_escape(reason)}" for reason, count in summary.rejections.items())


def _size(count: int, summary: Summary) -> str:
    return f"**{wording.counted(count, 'text')}** · {wording.percent(wording.share(count, summary))}"


def _quotes(quotes: Sequence[Quote]) -> list[str]:
    return [f"> {_escape(wording.quotation(quote))}\n>\n> — {_escape(wording.source(quote))}" for quote in quotes]
