"""Pull quotes as plain lines, as the thesis's CSV, and as its carousel."""

import csv
from collections.abc import Callable, Mapping, Sequence
from html import escape
from itertools import product
from pathlib import Path
from typing import NamedTuple, TextIO, get_args

from whisk_schemas.graph_options import Graph, Selection
from whisk_schemas.inputs import DEFAULT_STREAM
from whisk_schemas.summary import Quote
from whisk_services.pullquotes.columns import COLUMN_NAMES
from whisk_services.reports import wording
from whisk_services.reports.document import document
from whisk_services.reports.spreadsheet import inert
from whisk_services.reports.terminal import printable

GRAPHS: Sequence[str] = get_args(Graph)
SELECTIONS: Sequence[str] = get_args(Selection)


class PullQuote(NamedTuple):
    quote: Quote
    chosen_by: list[tuple[str, str]]  # graph and selection


Hearings = Mapping[str, Sequence[PullQuote]]


def write_lines(hearings: Hearings, out: TextIO) -> None:
    for name, pulled in hearings.items():
        hearing = name if len(hearings) > 1 else None
        for quote, _ in pulled:
            credit = " · ".join(filter(None, [*_credits(quote), wording.clock(quote), hearing]))
            out.write(printable(f"{quote.text} — {credit}" if credit else quote.text) + "\n")


def write_csv(hearings: Hearings, out: TextIO) -> None:
    methods = list(product(GRAPHS, SELECTIONS))
    columns = ["stream", "quote", "speaker", *COLUMN_NAMES, "id", "start", "end", "verbatim", "fallback"]
    columns += [f"{graph}_{selection}".replace("-", "_") for graph, selection in methods]
    out.write(",".join(columns) + "\n")
    writer = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for name, pulled in hearings.items():
        for quote, chosen_by in pulled:
            details = map((quote.meta or {}).get, COLUMN_NAMES)
            cells = [name, quote.text, quote.author, *details, quote.id, quote.start, quote.end]
            cells += [int(quote.verbatim), int((quote.notes or {}).get("graph") == "fallback")]
            cells += [int(method in chosen_by) for method in methods]
            writer.writerow(map(inert, cells))


def write_carousel(hearings: Hearings, out: TextIO) -> None:
    style, script = (Path(__file__).with_name(name).read_text("utf-8") for name in ("carousel.css", "carousel.js"))
    carousels = "".join(_carousel(name, pulled) for name, pulled in hearings.items() if pulled)
    body = f"<main>\n<h1>Pull quotes</h1>\n{carousels or '<p>Nothing to quote.</p>'}\n</main>"
    out.write(document("Pull quotes", body, style, script))


def _carousel(name: str, pulled: Sequence[PullQuote]) -> str:
    heading = "" if name == DEFAULT_STREAM else f"<h2>{_html(name)}</h2>"
    return f"""<section class="carousel" aria-roledescription="carousel" aria-label="{_html(name)}">{heading}
<div class="slides">
{"".join(_slide(quote) for quote, _ in pulled)}</div>
<nav hidden><button class="previous">Previous</button><span class="place"></span><button class="next">Next</button>
<button class="play"></button></nav>
</section>
"""


def _slide(quote: Quote) -> str:
    credits = [_html(part) for part in _credits(quote)]
    clock, video = wording.clock(quote), (quote.meta or {}).get("video")
    if video:
        address = f"{video.partition('#')[0]}#t={int(wording.position(quote) or 0)}"
        credits.append(f'<a href="{_html(address)}">Watch {clock or ""}</a>')
    elif clock:
        credits.append(clock)
    words = f'<blockquote dir="auto">{_html(wording.quotation(quote))}</blockquote>'
    return f"<figure>{words}<figcaption>{' · '.join(credits)}</figcaption></figure>\n"


def _credits(quote: Quote) -> list[str]:
    meta = quote.meta or {}
    parts = (wording.speaker(quote), meta.get("role"), meta.get("stance"), wording.alteration(quote))
    return [part for part in parts if part]


def _html(text: str) -> str:
    return escape(printable(text))


WRITERS: dict[str, Callable[[Hearings, TextIO], None]] = {
    "lines": write_lines,
    "csv": write_csv,
    "html": write_carousel,
}
