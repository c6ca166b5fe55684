"""Run the thesis's graphs and selections on a hearing, noting which of them chose each quote."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import asdict

from whisk_core.thesis.model import Corpus
from whisk_schemas.inputs import Text
from whisk_schemas.settings import Settings
from whisk_services.pullquotes.formats import GRAPHS, SELECTIONS, PullQuote

BASE = Settings(method="thesis", words=100_000)  # pull quotes are limited by number

# Table 5.2, but needing no download, and with something to say of a short hearing.
_DEFAULTS = {"preset": "table-5.2", "tokenizer": "whisk", "tagger": "lexicon", "fallback": True}


def pull_quotes(utterances: Sequence[Text], settings: Settings, compare: bool) -> list[PullQuote]:
    given = {name: value for name, value in asdict(settings.graph_options).items() if value is not None}
    options: dict[str, Any] = {"method": settings.method, "words": settings.words, **given}
    graphs = GRAPHS if compare and "graph" not in given else [given.get("graph", GRAPHS[0])]
    selections = SELECTIONS if compare and "selection" not in given else [given.get("selection", SELECTIONS[0])]
    if settings.method == BASE.method and "preset" not in given:
        options = _DEFAULTS | options
    corpus = Corpus(utterances, options)
    found: dict[tuple[str, int, str], PullQuote] = {}
    for graph in graphs:
        candidates = [cluster.candidates(graph=graph) for cluster in corpus.clusters]
        for selection in selections:
            for quote in corpus.select(candidates, selection=selection):
                pulled = found.setdefault((quote.id, quote.start, quote.text), PullQuote(quote, []))
                pulled.chosen_by.append((graph, selection))
    return list(found.values())
