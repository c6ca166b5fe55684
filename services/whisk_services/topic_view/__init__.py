"""LDA topics as one HTML file to browse: a map of the topics, and each one's words and most typical texts."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from whisk_core.news.topics import Topics
from whisk_schemas.inputs import Text
from whisk_services.reports.document import document

WORDS_SHOWN = 20
TEXTS_SHOWN = 5
CHARACTERS_SHOWN = 400
MAX_SHARED_WORDS = 0.6  # of two texts that are both shown
RELEVANCE_STEPS = np.linspace(0, 1, 11)  # the slider's

_HERE = Path(__file__).parent


def topic_page(streams: Mapping[str, tuple[Sequence[Text], Topics]]) -> str:
    data = [{"stream": name, "topics": _describe(texts, topics)} for name, (texts, topics) in streams.items()]
    return document("Topics", _read("view.html"), _read("../page/base.css") + _read("view.css"), _read("view.js"), data)


def _read(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


def _describe(texts: Sequence[Text], topics: Topics) -> list[dict[str, Any]]:
    """The topics that some text has as its main one, largest first."""
    if not topics.words:
        return []
    main, totals = topics.main_topics(), topics.counts.sum(axis=0)
    sizes = np.bincount(main[main >= 0], minlength=len(topics.counts))
    chances = topics.counts / topics.counts.sum(axis=1, keepdims=True)
    places = _map(chances)
    return [
        {
            "count": int(sizes[topic]),
            "place": places[topic].tolist(),
            "words": [
                (topics.words[word], float(topics.counts[topic, word]), float(totals[word]))
                for word in _reachable(topics.counts[topic], totals)
            ],
            "texts": _typical(texts, np.where(main == topic, topics.typicality[:, topic], 0)),
        }
        for topic in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    ]


def _map(chances: np.ndarray) -> np.ndarray:
    """Points within the square from -1 to 1 that keep the Hellinger distances between topics as well as a plane can."""
    roots = np.sqrt(chances)
    axes, lengths, _ = np.linalg.svd(roots - roots.mean(axis=0), full_matrices=False)
    places = np.pad(axes * lengths, ((0, 0), (0, 1)))[:, :2]
    return places / max(np.abs(places).max(), 1e-9)


def _reachable(counts: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """The words that lead at some setting of the slider, by Sievert and Shirley's relevance."""
    relevance = np.log(counts) - (1 - RELEVANCE_STEPS[:, None]) * np.log(totals)
    return np.unique(np.argsort(-relevance, axis=1, kind="stable")[:, :WORDS_SHOWN])


def _typical(texts: Sequence[Text], scores: np.ndarray) -> list[tuple[str, str]]:
    """The best texts' starts and ids. A form letter is shown once, whatever its signatures."""
    shown: list[tuple[str, str]] = []
    said: list[set[str]] = []
    for index in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]:
        text = texts[index].text
        start = text if len(text) <= CHARACTERS_SHOWN else text[:CHARACTERS_SHOWN] + "…"
        words = set(start.lower().split())
        if all(len(words & other) <= MAX_SHARED_WORDS * len(words | other) for other in said):
            shown.append((start, texts[index].id or str(index + 1)))
            said.append(words)
        if len(shown) == TEXTS_SHOWN:
            break
    return shown
