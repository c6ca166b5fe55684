"""How much each of a theme's stems says, and how well it tells the theme from the rest of the stream."""

from typing import NamedTuple

import numpy as np

from whisk_core.jit import kernel
from whisk_core.quotes.cues import CONTENT
from whisk_core.text.analysis import Analysis
from whisk_core.text.table import embed
from whisk_schemas.stages import Job


class Stems(NamedTuple):
    token: np.ndarray  # one that has it
    holders: np.ndarray  # how many of the theme's distinct texts use it as a content word
    stream_shares: np.ndarray  # the share of the stream's passages that hold it
    rarity: np.ndarray
    substance: np.ndarray  # about 1 for a plain noun: vague words have short static vectors
    salience: np.ndarray  # common here, and rarer in the rest of the stream
    closeness: np.ndarray  # the cosine of its vector with the sum of the theme's other words; 0 for stop words
    vectors: np.ndarray  # of about unit length


def weigh_stems(job: Job, analysis: Analysis, cues: np.ndarray, text_weights: np.ndarray, copies: float) -> Stems:
    """`copies` is how many a text has on average."""
    vocabulary, count = analysis.vocabulary, len(analysis.stems)
    assert vocabulary is not None
    token, columns = np.zeros(count, np.intp), tuple(np.zeros((5, count)))
    _count(
        (analysis.token_ends, analysis.sentence_text, analysis.sentence_signature),
        (analysis.word, analysis.stem, cues),
        (analysis.word_frequencies(job).astype(np.float64), vocabulary.lengths),
        text_weights,
        copies,
        job.stream_size + 1.0,
        np.zeros(count, np.int64),
        (token, *columns),
    )
    holders, _, rarity, substance, _ = columns
    vectors = embed(vocabulary, analysis.word[token], np.arange(count + 1, dtype=np.int32), 1 / vocabulary.lengths)
    each = rarity * substance
    centre = (each * holders).astype(np.float32) @ vectors
    closeness = (vectors @ centre - each * text_weights.min()) * (holders > 0) / (float(centre @ centre) ** 0.5 + 1e-9)
    return Stems(token, *columns, closeness, vectors)  # type: ignore[call-arg]


@kernel
def _count(
    sentences: tuple[np.ndarray, ...],
    tokens: tuple[np.ndarray, ...],
    words: tuple[np.ndarray, ...],
    text_weights: np.ndarray,
    copies: float,
    stream_size: float,
    counted_in: np.ndarray,
    stems: tuple[np.ndarray, ...],
) -> None:
    token_ends, sentence_text, signature = sentences
    word, stem, cues = tokens
    uncounted, vector_lengths = words
    token, holders, stream_shares, rarity, substance, salience = stems
    for sentence, text in enumerate(sentence_text):
        for at in range(token_ends[sentence], token_ends[sentence + 1]):
            own = stem[at]
            token[own] = at
            stream_shares[own] += uncounted[word[at]] / stream_size
            uncounted[word[at]] = 0
            if cues[at] & CONTENT and not signature[sentence] and counted_in[own] <= text:
                holders[own] += text_weights[text]
                counted_in[own] = text + 1

    texts = 0.0
    for weight in text_weights:
        texts += weight
    # Copies are in the stream's frequencies, so they are taken out of them with the theme's other texts.
    here = min(texts * copies, stream_size)
    for own, held in enumerate(holders):
        stream_shares[own] = stream_share = min(stream_shares[own] + 0.5 / stream_size, 1.0)
        rarity[own] = np.log1p(1 / stream_share)
        substance[own] = min(vector_lengths[word[token[own]]] / 12 + 1e-3, 1.3)
        share = max(held - 0.7 * texts / len(text_weights), 0.1 * held) / texts
        elsewhere = (max(stream_share * stream_size - held * here / texts, 0.0) + 0.3) / (stream_size - here + 12)
        lift = np.log((share + 0.02) / (elsewhere + 0.02))
        salience[own] = share**0.8 * (max(lift, 0.0) + 0.1) * np.sqrt(substance[own])
