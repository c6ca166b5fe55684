"""Closeness to the centroid under background IDF, plus closeness to the topic in word vectors."""

import numpy as np

from whisk_core.news.ranking import Ranker
from whisk_core.news.sentences import Sentences
from whisk_core.text.analysis import word_vectors
from whisk_core.text.table import unit

TOPIC_WEIGHT = 1.0
TOPIC_TERMS = 10


def score(sentences: Sentences) -> np.ndarray:
    centroid = unit(sentences.weights @ sentences.vectors)
    return sentences.vectors @ centroid + TOPIC_WEIGHT * _topic_scores(sentences, centroid)


def _topic_scores(sentences: Sentences, centroid: np.ndarray) -> np.ndarray:
    """The topic is the query, or else the centroid's strongest terms."""
    terms = word_vectors(sentences.terms.spellings)
    strongest = np.argsort(-centroid, kind="stable")[:TOPIC_TERMS]
    topic = word_vectors([sentences.query])[0] if sentences.query else centroid[strongest] @ terms[strongest]
    return np.maximum(unit(sentences.counts.astype(np.float32) @ terms) @ unit(topic), 0)


METHOD = Ranker(score).method()
