"""Topics by latent Dirichlet allocation (Blei, Ng and Jordan, 2003), and each text's topic."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from whisk_core.news.boilerplate import find_boilerplate
from whisk_core.news.terms import find_terms, first_uses, unit_rows, with_values
from whisk_core.text.analysis import analyze
from whisk_core.text.table import unit
from whisk_schemas.settings import Settings
from whisk_schemas.stages import UNTHEMED

TOPICS = 5
TEXTS_FOR_A_TOPIC = 10
MAX_FITTED_TEXTS = 2000
MAX_TERMS = 5000
PASSES = 20
FOLD_IN_STEPS = 20


@dataclass(frozen=True)
class Topics:
    words: list[str]
    counts: np.ndarray  # [topic, word]: how often the word is expected to occur for the topic
    mixtures: np.ndarray  # [text, topic]; zeros for a text with no term
    typicality: np.ndarray  # [text, topic]: the cosine of their terms

    def main_topics(self) -> np.ndarray:
        return np.where(self.mixtures.any(axis=1), self.mixtures.argmax(axis=1), UNTHEMED)


def find_topics(texts: Sequence[str], settings: Settings, *, web_pages: bool = False) -> Topics:
    """Repeated sentences shape the topics once. For web pages, notices and menus are left out altogether."""
    analysis = analyze(texts)
    terms = find_terms(analysis, settings.rank_options.lemmas)
    text_of = np.where(find_boilerplate(analysis), -1, analysis.sentence_text) if web_pages else analysis.sentence_text
    first, first_text_of = first_uses(analysis), np.full(len(text_of), -1)
    first_text_of[first] = text_of[first]
    fitted = terms.count(first_text_of, len(texts))

    held = np.bincount(fitted.indices, minlength=len(terms.names)) * terms.topical
    vocabulary = np.sort(np.argsort(-held, kind="stable")[: min(MAX_TERMS, np.count_nonzero(held))])
    fitted = fitted[:, vocabulary]
    rows = np.flatnonzero(np.diff(fitted.indptr))
    count = min(settings.themes or min(TOPICS, len(rows) // TEXTS_FOR_A_TOPIC), len(rows))
    counts = _fit(fitted[rows[:: -(-len(rows) // MAX_FITTED_TEXTS)]], count) if count > 1 else fitted.sum(axis=0)[None]
    whole = terms.count(text_of, len(texts))[:, vocabulary]
    typicality = unit_rows(whole, np.ones(len(vocabulary))) @ unit(counts).T
    return Topics([terms.spellings[term] for term in vocabulary], counts, _fold_in(whole, counts), typicality)


def _fit(counts: csr_array, topics: int) -> np.ndarray:
    from sklearn.decomposition import LatentDirichletAllocation

    model = LatentDirichletAllocation(
        topics, learning_method="batch", max_iter=PASSES, max_doc_update_iter=30, mean_change_tol=0.01, random_state=0
    )
    return model.fit(counts).components_


def _fold_in(texts: csr_array, topics: np.ndarray) -> np.ndarray:
    """The likeliest mixture of fixed topics for all texts at once. scikit-learn takes them one by one."""
    chances = (topics / np.maximum(topics.sum(axis=1, keepdims=True), 1e-12)).T
    mixtures = np.ones((texts.shape[0], len(topics)))
    text = np.repeat(np.arange(texts.shape[0]), np.diff(texts.indptr))
    for _ in range(FOLD_IN_STEPS):
        expected = np.zeros(texts.nnz)
        for of_text, of_word in zip(mixtures.T, chances.T, strict=True):
            expected += of_text[text] * of_word[texts.indices]
        mixtures *= with_values(texts, texts.data / np.maximum(expected, 1e-30)) @ chances
        mixtures /= np.maximum(mixtures.sum(axis=1, keepdims=True), 1e-30)
    return mixtures
