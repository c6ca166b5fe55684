"""Orders for a summary's quotes. Each takes their `Setting` and returns a permutation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from whisk_core.news.background import background_of
from whisk_core.news.terms import find_terms, unit_rows
from whisk_core.text.analysis import analyze
from whisk_schemas.rank_options import RankOptions
from whisk_schemas.stages import Candidate, Job
from whisk_schemas.summary import Quote

CONTEXT_SENTENCES = 2
CHRONOLOGY, TOPICALITY, PRECEDENCE, SUCCESSION = 0.3335, 0.0195, 0.2035, 0.4435  # Bollegala, Okazaki and Ishizuka
SEARCH_STEPS = 400_000  # enough to be exact up to ten quotes


@dataclass(frozen=True)
class Setting:
    """Where quotes stood in their sources. The tables hold cosines, by an earlier quote and a later one."""

    chronology: np.ndarray  # each one's rank by date, then arrival, then place in its text
    opens: np.ndarray  # whether each is the first sentence of its text
    likeness: np.ndarray
    precedence: np.ndarray  # of the earlier quote and what came before the later one
    succession: np.ndarray  # of the later quote and what came after the earlier one


def chronological(setting: Setting) -> Sequence[int]:
    return np.argsort(setting.chronology).tolist()


def first_sentence(setting: Setting) -> Sequence[int]:
    """Opening sentences, in their order of rank, and then the others by date."""
    return np.argsort(np.where(setting.opens, -1, setting.chronology), kind="stable").tolist()


def experts(setting: Setting) -> Sequence[int]:
    """Next comes the quote that wins most of the experts' weighted votes against the others that are left."""
    left, ordered = np.argsort(setting.chronology), []
    topicality, precedence, succession = np.zeros((3, len(left)))
    while len(left):
        votes = (
            CHRONOLOGY * _wins(-setting.chronology[left])
            + TOPICALITY * _wins(topicality[left])
            + PRECEDENCE * _wins(precedence[left])
            + SUCCESSION * _wins(succession[left])
        )
        best = int(left[np.argmax(votes)])
        ordered.append(best)
        left = left[left != best]
        topicality = np.maximum(topicality, setting.likeness[best])
        precedence = np.maximum(precedence, setting.precedence[best])
        succession = setting.succession[best]
    return ordered


def _wins(values: np.ndarray) -> np.ndarray:
    """How many others each value beats, where a tie is half a win."""
    ranked = np.sort(values)
    return (np.searchsorted(ranked, values, "left") + np.searchsorted(ranked, values, "right") - 1) / 2


def salesman(setting: Setting) -> Sequence[int]:
    """The shortest path by cosine distance, walked from its earlier end."""
    path = best_path(setting.likeness, np.arange(len(setting.opens)))
    return path if setting.chronology[path[0]] < setting.chronology[path[-1]] else path[::-1]


def salesman_with_lead(setting: Setting) -> Sequence[int]:
    """The shortest path from the best-ranked quote that opens its text, or else from the best-ranked of all."""
    return best_path(setting.likeness, np.array([np.argmax(setting.opens)]))


def search(setting: Setting) -> Sequence[int]:
    """The order whose neighbours best match each other's old surroundings and follow each other in time."""
    forward = setting.chronology[:, None] < setting.chronology
    gains = PRECEDENCE * setting.precedence + SUCCESSION * setting.succession + CHRONOLOGY * forward
    return best_path(gains, np.argsort(setting.chronology))


def best_path(gains: np.ndarray, starts: np.ndarray) -> list[int]:
    """The path through all nodes with most gain: Held and Karp's recurrence, keeping only the best partial paths."""
    count = len(gains)
    width = max(SEARCH_STEPS // count**2, 1)
    marks = np.random.default_rng(0).integers(1 << 62, size=(2, count))  # a set of nodes is known by its marks' xor
    paths = starts[:width, None]
    totals, sets = np.zeros(len(paths)), marks[0, paths[:, 0]]
    for _ in range(count - 1):
        open_nodes = np.ones((len(paths), count), bool)
        np.put_along_axis(open_nodes, paths, False, axis=1)
        path, node = np.nonzero(open_nodes)
        totals, sets = totals[path] + gains[paths[path, -1], node], sets[path] ^ marks[0, node]
        ranked = np.argsort(-totals, kind="stable")
        kept = ranked[np.sort(np.unique((sets ^ marks[1, node])[ranked], return_index=True)[1])[:width]]
        paths, totals, sets = np.column_stack([paths[path[kept]], node[kept]]), totals[kept], sets[kept]
    return paths[0].tolist()


ORDERS: dict[str | None, Callable[[Setting], Sequence[int]]] = {
    "chronological": chronological,
    "first-sentence": first_sentence,
    "experts": experts,
    "tsp": salesman,
    "tsp-lead": salesman_with_lead,
    "search": search,
}


def with_contexts(candidates: Sequence[Candidate], job: Job) -> list[Candidate]:
    """Note the sentences around each candidate, since whoever orders the summary does not have the texts."""
    wanted = {candidate.seq for candidate in candidates}
    excerpts = [excerpt for excerpt in job.excerpts if excerpt.seq in wanted]
    analysis = analyze([excerpt.source.text for excerpt in excerpts])
    seqs, offsets = (
        np.array([(each.seq, each.start) for each in excerpts], int).reshape(-1, 2)[analysis.sentence_text].T
    )
    noted = []
    for candidate in candidates:
        own = seqs == candidate.seq
        before = np.flatnonzero(own & (offsets + analysis.sentence_end <= candidate.quote.start))
        after = np.flatnonzero(own & (offsets + analysis.sentence_start >= candidate.quote.end))
        context = {
            "before": " ".join(map(analysis.sentence, before[-CONTEXT_SENTENCES:])),
            "after": " ".join(map(analysis.sentence, after[:CONTEXT_SENTENCES])),
            "opens": not len(before) and bool((offsets[own] == 0).any()),
        }
        noted.append(replace(candidate, payload={**candidate.payload, "context": context}))
    return noted


def order(quotes: Sequence[Quote], options: RankOptions, candidates: Sequence[Candidate]) -> list[Quote]:
    """Put quotes, which come best first, in the order that `options` name."""
    if len(quotes) < 2:
        return list(quotes)
    return [quotes[i] for i in ORDERS[options.order](_setting(quotes, options, candidates))]


def _setting(quotes: Sequence[Quote], options: RankOptions, candidates: Sequence[Candidate]) -> Setting:
    count = len(quotes)
    arrivals = {candidate.quote.id: candidate.seq for candidate in candidates}
    known = {(each.quote.id, each.quote.end): each.payload.get("context", {}) for each in candidates}
    contexts = [known.get((quote.id, quote.end), {}) for quote in quotes]
    dates = [(np.inf if quote.time is None else quote.time, arrivals.get(quote.id, 0), quote.start) for quote in quotes]

    texts = [quote.text for quote in quotes] + [each.get(side, "") for side in ("before", "after") for each in contexts]
    terms = find_terms(analyze(texts), options.lemmas)
    counts = terms.count(terms.analysis.sentence_text, len(texts))
    vectors = unit_rows(counts, background_of(terms, options.background).idf).astype(np.float32)
    likeness, before, after = np.hsplit((vectors[:count] @ vectors.T).toarray(), 3)
    return Setting(
        chronology=np.argsort(sorted(range(count), key=dates.__getitem__)),
        opens=np.array([each.get("opens", quote.start == 0) for each, quote in zip(contexts, quotes, strict=True)]),
        likeness=likeness,
        precedence=before,
        succession=after.T,
    )
