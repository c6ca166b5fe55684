"""LDA topics as themes, with sentences ranked by their likeness to their topic."""

from collections.abc import Sequence

import numpy as np

from whisk_core.methods import Method, Offers
from whisk_core.news.choosing import Update, choose, pivoted_qr
from whisk_core.news.ranking import Ranker, checked, pool
from whisk_core.news.sentences import Sentences
from whisk_core.news.terms import unit_rows
from whisk_core.news.topics import find_topics
from whisk_core.quotes.spans import word_count
from whisk_core.text.table import unit
from whisk_schemas.inputs import Text
from whisk_schemas.settings import Settings
from whisk_schemas.summary import Quote

HEAD_START_WORDS = 20


def group(texts: Sequence[Text], settings: Settings) -> np.ndarray:
    return find_topics([text.text for text in texts], settings).main_topics()


def score(sentences: Sentences) -> np.ndarray:
    """The cosine of each sentence with the topic: the distribution of words over the topic's texts, and any query."""
    topic = unit(sentences.totals * sentences.terms.topical) + unit(sentences.query_counts * sentences.background.idf)
    return unit_rows(sentences.counts.sign(), np.ones(len(topic))) @ unit(topic)


def select(offers: Offers, settings: Settings) -> list[Quote]:
    """A paragraph for each topic. Topics take turns, so that each one's words are in proportion to its texts."""
    candidates, sentences = pool(offers, settings)
    ranks: dict[int | None, int] = {counts.id: rank for rank, (counts, _) in enumerate(offers)}
    topics = np.array([ranks.get(candidate.quote.theme, len(offers) - 1) for candidate in candidates])
    sizes = np.array([max(counts.distinct, 1) for counts, _ in offers])
    lengths = np.array(list(map(word_count, sentences.texts)))
    spent = np.full(len(offers), float(HEAD_START_WORDS))

    def take_turns(rows: np.ndarray, scores: np.ndarray, cosines: np.ndarray) -> Update:
        project_out = pivoted_qr(rows, scores, cosines)

        def update(chosen: int) -> np.ndarray:
            spent[topics[rows[chosen]]] += lengths[rows[chosen]]
            return project_out(chosen) * (sizes / spent)[topics[rows]]

        return update

    # A crawl has topics of junk, whose best sentences are far from what the whole is about.
    scores = np.array([candidate.score for candidate in candidates]) * np.sqrt(score(sentences))
    rows = choose(sentences, scores, take_turns, count=len(candidates), words=settings.words)
    return [candidates[row].quote for row in sorted(rows, key=topics.__getitem__)]


METHOD = checked(Method(extract=Ranker(score, pivoted_qr).extract, select=select, group=group))
