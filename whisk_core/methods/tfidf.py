"""The NoDAPL report's TF-IDF ranking: the weight of a sentence's nouns, its likeness to the title, and its place."""

import numpy as np

from whisk_core.news.ranking import Ranker
from whisk_core.news.sentences import Sentences
from whisk_core.tagging import tag_sentences
from whisk_core.text.analysis import Analysis

TITLE_WEIGHT = 0.1


def score(sentences: Sentences) -> np.ndarray:
    weights = sentences.focused(sentences.totals * sentences.background.idf)
    nouns = _nouns(sentences.terms.analysis)
    held = sentences.terms.count(sentences.row_of_sentence, len(sentences), nouns).sign()
    share = held @ weights / weights.max(initial=1e-12) / np.maximum(np.diff(sentences.counts.indptr), 1)
    return (share + TITLE_WEIGHT * _title_shares(sentences)) * (1 - sentences.place)


def _nouns(analysis: Analysis) -> np.ndarray:
    """Whether each token is a noun. The tagger knows only English, so every word of another language passes."""
    (tags,) = tag_sentences([analysis.words])
    nouns = np.array([tag.startswith("NN") for tag in tags], bool)
    foreign = np.array([language != "en" for language in analysis.languages])[analysis.sentence_text]
    return nouns[analysis.word] | np.repeat(foreign, np.diff(analysis.token_ends))


def _title_shares(sentences: Sentences) -> np.ndarray:
    """How much of the query, or else of its own text's title, each sentence holds."""
    numbers: dict[str, int] = {}
    title_of = [numbers.setdefault(sentences.query or title, len(numbers)) for title in sentences.titles]
    if not any(numbers):
        return np.zeros(len(sentences))
    titles = sentences.terms.count_in(list(numbers)).sign()
    held = sentences.counts.tocoo()
    shared = np.bincount(held.row, titles[np.array(title_of)[held.row], held.col], len(sentences)) if held.nnz else 0
    return shared / np.maximum(titles.sum(axis=1), 1)[title_of]


METHOD = Ranker(score).method()
