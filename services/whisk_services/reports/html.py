"""The report as one HTML file that needs nothing else: the served page's own view, with its data inside."""

import html
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TextIO
from urllib.parse import quote

from msgspec.structs import replace

from whisk_schemas.summary import Quote, Summary, Theme
from whisk_services.reports import text, wording
from whisk_services.reports.document import document
from whisk_services.reports.terminal import Screen, printable

_PAGE = Path(__file__).parent.parent / "page"
_CITATION_FIELDS = frozenset({"position", "title", "url"})
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w.]+)";\n', re.MULTILINE)
_STYLESHEET = re.compile(r'rel="stylesheet" href="([\w.]+)"')
_EXPORT = re.compile(r"^export ", re.MULTILINE)


def write_html(summaries: Sequence[Summary], out: TextIO, sources: Mapping[tuple[str, str], str]) -> None:
    shared = [_fit_to_share(summary) for summary in summaries]
    quoted = dict.fromkeys((summary.stream, quote.id) for summary in shared for quote in summary.all_quotes())
    data = {"summaries": shared, "sources": [(*key, sources[key]) for key in quoted if key in sources]}
    style = "".join(_read(name) for name in _STYLESHEET.findall(_read("index.html")))
    title = printable(wording.title(shared[0])) if len(shared) == 1 else "whisk"
    plain = "\n\n\n".join("\n".join(text.report(summary, Screen())) for summary in shared)
    body = f'<div id="app"></div>\n<noscript><pre>{html.escape(plain)}</pre></noscript>'
    icon = f'<link rel="icon" href="data:image/svg+xml,{quote(_read("icon.svg"))}">'
    out.write(document(title, body, style, _with_imports("saved.js", set()), data, icon))


def _fit_to_share(summary: Summary) -> Summary:
    """The file gets passed around, so it holds no words that it does not show, and no columns such as addresses."""
    fields = _CITATION_FIELDS.union(*(theme.breakdown for theme in summary.themes))

    def cited(quotes: list[Quote]) -> list[Quote]:
        return [replace(each, meta={k: v for k, v in (each.meta or {}).items() if k in fields}) for each in quotes]

    def shown(theme: Theme) -> Theme:
        if theme.hidden:
            return replace(theme, label="", quotes=[], keywords=[], breakdown={})
        return replace(theme, quotes=cited(theme.quotes) if summary.query is None else [])

    unthemed = cited(summary.unthemed) if summary.query is None else []
    return replace(summary, themes=list(map(shown, summary.themes)), summary=cited(summary.summary), unthemed=unthemed)


def _with_imports(name: str, included: set[str]) -> str:
    """A module after those that it imports, all in one scope: their top-level names must differ."""
    if name in included:
        return ""
    included.add(name)
    source = _read(name)
    imported = "".join(_with_imports(other, included) for other in _IMPORT.findall(source))
    return imported + _EXPORT.sub("", _IMPORT.sub("", source))


def _read(name: str) -> str:
    return (_PAGE / name).read_text(encoding="utf-8")
