"""The report as one HTML file that needs nothing else: the served page's own view, with its data inside."""

import base64
import hashlib
import html
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TextIO
from urllib.parse import quote

import msgspec
from msgspec.structs import replace

from whisk_schemas.summary import Quote, Summary, Theme
from whisk_services.reports import text, wording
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
    embedded = msgspec.json.encode(data).decode().replace("<", "\\u003c")
    script = _with_imports("saved.js", set())
    style = "".join(_read(name) for name in _STYLESHEET.findall(_read("index.html")))
    policy = f"default-src 'none'; img-src data:; script-src '{digest(script)}'; style-src '{digest(style)}'"
    title = printable(wording.title(shared[0])) if len(shared) == 1 else "whisk"
    plain = "\n\n\n".join("\n".join(text.report(summary, Screen())) for summary in shared)
    out.write(f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{html.escape(title)}</title>
<link rel="icon" href="data:image/svg+xml,{quote(_read("icon.svg"))}">
<style>{style}</style>
</head>
<body>
<div id="app"></div>
<noscript><pre>{html.escape(plain)}</pre></noscript>
<script id="data" type="application/json">{embedded}</script>
<script type="module">{script}</script>
</body>
</html>
""")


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


def digest(content: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()
