"""A hidden Markov model that tags each sentence as in or out of the summary (Conroy and O'Leary, 2001)."""

from collections.abc import Iterable, Sequence

import numpy as np

from whisk_core.jit import allocating_kernel
from whisk_core.news.entities import KINDS, find_entities
from whisk_core.news.ranking import Ranker
from whisk_core.news.sentences import Sentences, sample_of, whole_job
from whisk_core.news.terms import unit_rows
from whisk_core.text.analysis import analyze
from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Text
from whisk_schemas.settings import Settings
from whisk_schemas.trained import HmmModel

# Saved models count by these bins: each edge is the last value of its bin.
_EDGES = {
    "keywords": (5, 10),
    "length": (15, 30, 45, 60, 75, 90),
    "keyword_rank": (0.5, 0.75, 0.9, 0.97),
    **dict.fromkeys(KINDS, (0,)),
}

# Until one is trained: summaries take opening sentences, of middling length, that are rich in keywords.
UNTRAINED = HmmModel(
    format=1,
    initial=(0.93, 0.07),
    transitions=((0.96, 0.04), (0.92, 0.08)),
    emissions={
        "keywords": ((0.7, 0.65), (0.25, 0.29), (0.05, 0.06)),
        "length": ((0.5, 0.5), (0.35, 0.4), (0.1, 0.08), (0.05, 0.02)),
        "keyword_rank": ((0.5, 0.1), (0.25, 0.15), (0.15, 0.25), (0.07, 0.25), (0.03, 0.25)),
    },
)


def score(sentences: Sentences) -> np.ndarray:
    """Sentences that Viterbi's path puts in the summary come first, and each kind is ranked by its chance of that."""
    model = sentences.options.hmm or UNTRAINED
    emissions = np.ones((len(sentences), 2))
    for name, bins in _features(sentences, model.emissions).items():
        emissions *= np.array(model.emissions[name]).take(bins, axis=0, mode="clip")
    transitions = np.array(model.transitions)
    starts = np.diff(sentences.document, prepend=-1) != 0
    # A chain that starts in the middle of its text follows a sentence that is most likely out.
    emissions[starts] *= np.where(sentences.place[starts, None] == 0, model.initial, transitions[0])
    tags, chances = decode(np.maximum(emissions, 1e-100), transitions, starts)
    return tags + chances + 1e-6 * _keyword_ranks(sentences)


@allocating_kernel
def decode(emissions: np.ndarray, transitions: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Viterbi's tags, and the chance of the second state by forward and backward sums. `starts` begin new chains."""
    count = len(emissions)
    best, forward, backward = emissions.copy(), emissions.copy(), np.ones((count, 2))
    for i in range(1, count):
        if not starts[i]:
            top, total = max(best[i - 1, 0], best[i - 1, 1]), forward[i - 1, 0] + forward[i - 1, 1]
            for state in range(2):
                stay, move = transitions[0, state], transitions[1, state]
                best[i, state] *= max(best[i - 1, 0] * stay, best[i - 1, 1] * move) / top
                forward[i, state] *= (forward[i - 1, 0] * stay + forward[i - 1, 1] * move) / total
    tags, chances = np.zeros(count, np.int64), np.zeros(count)
    for i in range(count - 1, -1, -1):
        if i == count - 1 or starts[i + 1]:
            tags[i] = best[i, 1] > best[i, 0]
        else:
            tags[i] = best[i, 1] * transitions[1, tags[i + 1]] > best[i, 0] * transitions[0, tags[i + 1]]
            out, within = emissions[i + 1, 0] * backward[i + 1, 0], emissions[i + 1, 1] * backward[i + 1, 1]
            for state in range(2):
                backward[i, state] = (transitions[state, 0] * out + transitions[state, 1] * within) / (out + within)
        within = forward[i, 1] * backward[i, 1]
        chances[i] = within / (within + forward[i, 0] * backward[i, 0])
    return tags, chances


def _features(sentences: Sentences, names: Iterable[str]) -> dict[str, np.ndarray]:
    """Each sentence's bin, for each of the named features."""
    values = {
        "keywords": sentences.counts @ (sentences.signature | (sentences.query_counts > 0)),
        "length": sentences.lengths,
        "keyword_rank": _keyword_ranks(sentences),
    }
    if not set(KINDS).isdisjoint(names):
        kinds = [{entity.kind for entity in found} for found in find_entities(sentences.texts)]
        values |= {kind: np.array([kind in found for found in kinds]) for kind in KINDS}
    return {name: np.searchsorted(_EDGES[name], values[name]) for name in names if name in values}


def _keyword_ranks(sentences: Sentences) -> np.ndarray:
    """The share of sentences that are no richer in keywords, each weighed by its log-likelihood ratio."""
    richness = sentences.vectors @ sentences.focused(np.sqrt(sentences.surprises))
    return np.searchsorted(np.sort(richness), richness, side="right") / len(richness)


def train_hmm(examples: Iterable[tuple[Sequence[Text], Sequence[str], str | None]]) -> HmmModel:
    """Learn from texts, their reference summaries and any query. The sentence closest to each of theirs is in."""
    initial, transitions = np.ones(2), np.ones((2, 2))
    emissions = {name: np.ones((len(edges) + 1, 2)) for name, edges in _EDGES.items()}
    learned = False
    for texts, references, query in examples:
        sentences = sample_of(whole_job(texts, Settings(method="hmm"), query)).sentences
        tags = _tags(sentences, references)
        if not tags.any():
            continue
        learned = True
        follows = np.flatnonzero(np.diff(sentences.document) == 0)
        np.add.at(initial, tags[sentences.place == 0], 1)
        np.add.at(transitions, (tags[follows], tags[follows + 1]), 1)
        for name, bins in _features(sentences, _EDGES).items():
            np.add.at(emissions[name], (bins, tags), 1)
    if not learned:
        raise WhiskError("no reference shares a word with the texts of its stream, so there is nothing to learn")
    (start_out, start_in), (after_out, after_in) = _shares(initial).tolist(), _shares(transitions.T).T.tolist()
    tables = {name: tuple(map(tuple, _shares(counts).tolist())) for name, counts in emissions.items()}
    return HmmModel(1, (start_out, start_in), (tuple(after_out), tuple(after_in)), tables)


def _tags(sentences: Sentences, references: Sequence[str]) -> np.ndarray:
    analysis = analyze(references)
    wanted = sentences.terms.count_in([analysis.sentence(i) for i in range(len(analysis.sentence_text))])
    cosines = unit_rows(wanted, sentences.background.idf) @ sentences.vectors.T
    tags = np.zeros(len(sentences), int)
    if cosines.nnz:
        tags[cosines.argmax(axis=1)[np.diff(cosines.indptr) > 0]] = 1
    return tags


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=0)


METHOD = Ranker(score).method()
