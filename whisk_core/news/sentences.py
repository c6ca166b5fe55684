"""What a ranker sees: distinct sentences as term counts, with where each stands and how many texts it stands for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from whisk_core.news.background import Background, background_of, log_likelihood_ratios
from whisk_core.news.boilerplate import find_boilerplate
from whisk_core.news.realization import opening_length
from whisk_core.news.terms import Terms, find_terms, first_uses, unit_rows
from whisk_core.quotes.reading import read
from whisk_core.quotes.spans import quote_of
from whisk_core.quotes.standalone import appraise
from whisk_core.text.analysis import analyze
from whisk_schemas.inputs import Text
from whisk_schemas.rank_options import RankOptions
from whisk_schemas.settings import Settings
from whisk_schemas.stages import Candidate, Excerpt, Job

SIGNATURE_THRESHOLD = 10.83  # chi-squared at p = 0.001
MAX_SIGNATURE_TERMS = 30


@dataclass(frozen=True)
class Sentences:
    terms: Terms
    options: RankOptions
    query: str
    row_of_sentence: np.ndarray  # for each sentence of the analysis; -1 for one that is left out
    texts: list[str]
    titles: list[str]  # of each one's text
    document: np.ndarray  # the same for neighbours in one text
    place: np.ndarray  # how far into its text each starts, from 0 to 1
    weights: np.ndarray  # with a mean of 1
    merits: np.ndarray  # how well each stands alone, from 0 to 1

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def counts(self) -> csr_array:
        return self.terms.count(self.row_of_sentence, len(self))

    @cached_property
    def totals(self) -> np.ndarray:
        """How often each term occurs in the texts that these sentences stand for."""
        return self.weights @ self.counts

    @cached_property
    def lengths(self) -> np.ndarray:
        """In tokens, stop words among them."""
        tokens = np.diff(self.terms.analysis.token_ends)
        return np.bincount(self.row_of_sentence + 1, tokens, len(self) + 1)[1:]

    @cached_property
    def background(self) -> Background:
        return background_of(self.terms, self.options.background)

    @cached_property
    def vectors(self) -> csr_array:
        """TF-IDF rows of length one."""
        return unit_rows(self.counts, self.background.idf)

    @cached_property
    def sentence_frequencies(self) -> np.ndarray:
        return np.bincount(self.counts.indices, minlength=len(self.terms.names))

    @cached_property
    def surprises(self) -> np.ndarray:
        """Each term's log-likelihood ratio against the background. A term of one sentence is chance, not a topic."""
        background = self.background
        ratios = log_likelihood_ratios(self.totals, self.weights @ self.lengths, background.counts, background.tokens)
        return np.where(self.sentence_frequencies >= min(2, len(self)), np.maximum(ratios, 0), 0)

    @cached_property
    def signature(self) -> np.ndarray:
        """Whether each term is a signature term: among the few that occur far more often than in the background."""
        weakest = np.sort(self.surprises)[-MAX_SIGNATURE_TERMS:].min(initial=np.inf)
        return self.surprises >= max(weakest, SIGNATURE_THRESHOLD)

    @cached_property
    def query_counts(self) -> np.ndarray:
        """How often the query uses each term that some sentence holds."""
        if not self.query:
            return np.zeros(len(self.terms.names))
        return self.terms.count_in([self.query]).toarray()[0] * (self.sentence_frequencies > 0)

    def focused(self, term_weights: np.ndarray) -> np.ndarray:
        """Weights in which each of the query's terms outweighs any other."""
        return term_weights + 2 * (term_weights.max(initial=0) or 1) * (self.query_counts > 0)


@dataclass(frozen=True)
class Sample:
    """A job's sentences, with the way back to their sources."""

    job: Job
    sentences: Sentences
    candidate: Callable[[int], Candidate]


def whole_job(texts: Sequence[Text], settings: Settings, query: str | None = None) -> Job:
    """All the texts as one theme, for ranking them outside a stream."""
    excerpts = [Excerpt(seq, text) for seq, text in enumerate(texts)]
    return Job("", 0, 0, settings, excerpts, len(texts), np.zeros(0, np.uint64), np.zeros(0, np.int32), query=query)


def sample_of(job: Job, *, web_pages: bool = False) -> Sample:
    """Each sentence once, less signatures, datelines, bylines and, for web pages, boilerplate."""
    options = job.settings.rank_options
    reading = read(job)
    analysis, excerpts = reading.analysis, reading.excerpts
    kept = first_uses(analysis)
    if not analysis.sentence_signature[kept].all():
        kept = kept[~analysis.sentence_signature[kept]]
    if web_pages:
        kept = kept[~find_boilerplate(analysis)[kept]]
    spans = zip(
        *(column[kept].tolist() for column in (analysis.sentence_text, analysis.sentence_start, analysis.sentence_end)),
        strict=True,
    )
    whole = [analysis.texts[text][start:end] for text, start, end in spans]
    texts = [text[opening_length(text) :] for text in whole]
    kept, texts = kept[np.array(list(map(bool, texts)), bool)], list(filter(None, texts))

    document = analysis.sentence_text[kept]
    offsets = np.array([excerpt.start for excerpt in excerpts])[document]
    sizes = np.array([len(text) for text in analysis.texts])[document]
    opens = (np.diff(document, prepend=-1) != 0) & (np.diff(analysis.sentence_text, prepend=-1) != 0)[kept]
    place = (offsets + np.where(opens, 0, analysis.sentence_start[kept])) / (offsets + sizes)
    row_of_sentence = np.full(len(analysis.sentence_text), -1)
    row_of_sentence[kept] = np.arange(len(kept))
    titles = [_field(excerpt.source.meta, "title") for excerpt in excerpts]
    sentences = Sentences(
        terms=find_terms(analysis, options.lemmas),
        options=options,
        query=job.query or _topic(options, excerpts),
        row_of_sentence=row_of_sentence,
        texts=texts,
        titles=[titles[each] for each in document.tolist()],
        document=document,
        place=place,
        weights=_relative(np.array([excerpt.weight for excerpt in excerpts])[document]),
        merits=appraise(reading)[1][kept] if len(analysis.word) else np.zeros(len(kept)),
    )

    def candidate(row: int) -> Candidate:
        excerpt, end = excerpts[document[row]], analysis.sentence_end[kept[row]]
        quote = quote_of(excerpt, end - len(texts[row]), end, job.theme)
        return Candidate(quote, excerpt.seq, 0, payload={"place": place.item(row), "merit": sentences.merits.item(row)})

    return Sample(job, sentences, candidate)


def sample_from(job: Job, candidates: Sequence[Candidate], weights: np.ndarray, query: str) -> Sample:
    """Candidates, such as generated ones, in place of the job's own sentences."""
    return Sample(job, sentences_of(candidates, weights, job.settings.rank_options, query), candidates.__getitem__)


def sentences_of(candidates: Sequence[Candidate], weights: np.ndarray, options: RankOptions, query: str) -> Sentences:
    """Candidates as sentences to rank again."""
    analysis = analyze([candidate.quote.text for candidate in candidates])
    return Sentences(
        terms=find_terms(analysis, options.lemmas),
        options=options,
        query=query,
        row_of_sentence=analysis.sentence_text,
        texts=list(analysis.texts),
        titles=[_field(candidate.quote.meta, "title") for candidate in candidates],
        document=np.arange(len(candidates)),
        place=np.array([candidate.payload.get("place", 0.0) for candidate in candidates]),
        weights=_relative(weights),
        merits=np.array([candidate.payload.get("merit", 1.0) for candidate in candidates]),
    )


def _relative(weights: np.ndarray) -> np.ndarray:
    return weights / weights.mean() if weights.any() else np.ones(len(weights))


def _topic(options: RankOptions, excerpts: Sequence[Excerpt]) -> str:
    meta = excerpts[0].source.meta
    title = options.topic_title or _field(meta, "topic_title")
    return f"{title}\n{options.topic_narrative or _field(meta, 'topic_narrative')}".strip()


def _field(meta: dict | None, name: str) -> str:
    value = meta.get(name) if meta else None
    return value if isinstance(value, str) else ""
