"""The NoDAPL report's TF-IDF ranking: the weight of a sentence's nouns, its likeness to the title, and its place."""

import numpy as np

from whisk_core.news.ranking import Ranker
from whisk_core.news.sentences import Sentences
from whisk_core.text.analysis import Analysis
from whisk_core.text.characters import word_keys

TITLE_WEIGHT = 0.1
_BEFORE_NOUNS = "a an the this these those my our your his her its their of in on at for with from by"


def score(sentences: Sentences) -> np.ndarray:
    weights = sentences.totals * np.log((len(sentences) + 1) / (sentences.sentence_frequencies + 0.5))
    analysis = sentences.terms.analysis
    nouns = _tagged_nouns(analysis) if sentences.options.tag_nouns else _likely_nouns(analysis)
    held = sentences.terms.count(sentences.row_of_sentence, len(sentences), nouns).sign()
    share = held @ weights / max(weights.sum(), 1e-12)
    return (share + TITLE_WEIGHT * _title_shares(sentences)) * (1 - sentences.place)


def _likely_nouns(analysis: Analysis) -> np.ndarray:
    """Words that somewhere stand in a run after a determiner or preposition. Outside English, every word."""
    leads = np.isin(analysis.keys, word_keys(_BEFORE_NOUNS.split()))[analysis.word]
    breaks = analysis.stop.copy()
    breaks[analysis.token_ends[:-1][np.diff(analysis.token_ends) > 0]] = True
    last_break = np.maximum.accumulate(np.where(breaks, np.arange(len(breaks)), 0))
    noun_stems = np.bincount(analysis.stem, leads[last_break] & ~analysis.stop, len(analysis.stems)) > 0
    foreign = np.array([language != "en" for language in analysis.languages])[analysis.sentence_text]
    return noun_stems[analysis.stem] | np.repeat(foreign, np.diff(analysis.token_ends))


def _tagged_nouns(analysis: Analysis) -> np.ndarray:
    from whisk_core.tagging import tag_sentences

    sentences = []
    for text, first, last in zip(analysis.sentence_text, analysis.token_ends, analysis.token_ends[1:], strict=False):
        spans = zip(analysis.token_start[first:last], analysis.token_end[first:last], strict=True)
        sentences.append([analysis.texts[text][start:end] for start, end in spans])
    return np.array([tag.startswith("NN") for tags in tag_sentences(sentences) for tag in tags], bool)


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
