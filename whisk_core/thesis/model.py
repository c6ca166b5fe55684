"""The thesis's data model. Sentences and words are views of one analysis, made only when they are asked for.

Every level has `metadata`, which is yours, and `options`, which fall back on those of the level above. A corpus or
cluster takes any setting as an option. A text, sentence or word takes `weight`: 2 doubles it, 0 leaves it out.
"""

from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

import numpy as np
from msgspec.structs import replace

from whisk_core.extensions import annotate
from whisk_core.methods import NOISE, get_method
from whisk_core.thesis.cluster_graph import ClusterGraph
from whisk_core.thesis.grouping import group
from whisk_core.thesis.method import GraphMethod, Steps
from whisk_core.thesis.recipes import DEFAULTS, recipe_for
from whisk_core.thesis.selection import choose
from whisk_core.thesis.terms import Terms, inverse_frequencies
from whisk_schemas import inputs
from whisk_schemas.errors import WhiskError
from whisk_schemas.graph_options import PRESET_METHODS
from whisk_schemas.settings import Settings, make_settings
from whisk_schemas.stages import UNTHEMED, Candidates, Excerpt, Job
from whisk_schemas.summary import Quote


class Corpus:
    """Texts that are summarized together. Each attribute is worked out when first read, and can be replaced."""

    def __init__(
        self,
        texts: Iterable[str | inputs.Text],
        options: Mapping[str, Any] | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> None:
        self.options = ChainMap(dict(options or {}))
        self.metadata = dict(metadata or {})
        records = [inputs.Text(text) if isinstance(text, str) else text for text in texts]
        records = [replace(record, id=record.id or str(number)) for number, record in enumerate(records, 1)]
        records = annotate(inputs.Texts(inputs.DEFAULT_STREAM, records), _settings(self.options)).texts
        self.texts = [Text(self, number, record) for number, record in enumerate(records)]

    @cached_property
    def terms(self) -> Terms:
        return Terms([text.text for text in self.texts], recipe_for(_settings(self.options)))

    @cached_property
    def idf_scores(self) -> dict[str, float]:
        frequencies = self.terms.text_frequencies()
        return _named(self.terms.names, inverse_frequencies(frequencies, len(self.texts)), frequencies > 0)

    @cached_property
    def clusters(self) -> list["Cluster"]:
        """Largest first, with the noise last."""
        members: dict[int, list[Text]] = {}
        labels = group([text.record for text in self.texts], _settings(self.options)).tolist()
        for text, label in zip(self.texts, labels, strict=True):
            members.setdefault(label, []).append(text)
        members.pop(UNTHEMED, None)
        ranked = sorted(members, key=lambda label: (label == NOISE, -len(members[label])))
        return [Cluster(self, members[label], number, label == NOISE) for number, label in enumerate(ranked, 1)]

    def summarize(self, **options: Any) -> list[Quote]:
        """Summarize each cluster, and select among their quotes."""
        return self.select([cluster.candidates(**options) for cluster in self.clusters], **options)

    def select(self, candidates: Sequence[Candidates], **options: Any) -> list[Quote]:
        return choose(candidates, _settings(self.options.new_child(options)))


class Cluster:
    def __init__(self, corpus: Corpus, texts: Sequence["Text"], id: int = 1, noise: bool = False) -> None:
        self.corpus, self.texts, self.id, self.noise = corpus, list(texts), id, noise
        self.options = corpus.options.new_child()
        self.metadata: dict[str, Any] = {}
        self.graphs: dict[str, ClusterGraph] = {}  # by the graph's name, like the summaries
        self.summaries: dict[str, list[Quote]] = {}
        self._query: str | None = None

    @property
    def tfidf_scores(self) -> dict[str, float]:
        graph = self._graph(_settings(self.options))
        return _named(graph.terms.names, graph.tfidf, graph.counts > 0)

    @property
    def queries(self) -> list[str]:
        """The words of which each path must hold one: those that were set, or else those that `query_words` finds."""
        graph = self._graph(_settings(self.options))
        return [graph.terms.spelling(term) for term in graph.queries or []]

    @queries.setter
    def queries(self, words: Iterable[str]) -> None:
        self._query = " ".join(words) or None

    def summarize(self, **options: Any) -> list[Quote]:
        return [candidate.quote for candidate in self.candidates(**options).candidates]

    def candidates(self, **options: Any) -> Candidates:
        """The cluster's quotes with their scores, best first."""
        settings = _settings(self.options.new_child(options))
        graph, steps = self._graph(settings), _steps(settings)
        found = steps.candidates(graph, steps.find_paths(graph))
        self.graphs[graph.recipe.graph] = graph
        self.summaries[graph.recipe.graph] = [candidate.quote for candidate in found.candidates]
        return found

    def _graph(self, settings: Settings) -> ClusterGraph:
        corpus, recipe = self.corpus, recipe_for(settings)
        if (recipe.tokenizer, recipe.stem) != (corpus.terms.recipe.tokenizer, corpus.terms.recipe.stem):
            raise WhiskError("tokenizer and stem are options of the whole corpus: give them when you make it")
        job = Job(
            *(inputs.DEFAULT_STREAM, self.id, 0, settings, [text.excerpt for text in self.texts], len(corpus.texts)),
            *(np.zeros(0, np.uint64), np.zeros(0, np.int32)),
            query=self._query,
        )
        emphasis = np.concatenate([np.zeros(0), *(text.weights() for text in self.texts)])
        graph = ClusterGraph(job, _steps(settings).clauses, corpus.idf_scores, emphasis)
        graph.lookup = lambda seq: corpus.texts[seq].excerpt if 0 <= seq < len(corpus.texts) else None
        return graph


class Text:
    def __init__(self, corpus: Corpus, number: int, record: inputs.Text) -> None:
        self.corpus, self.number, self.record, self.text = corpus, number, record, record.text
        self.options = corpus.options.new_child()
        self.metadata = dict(record.meta or {})  # quotes carry it as their `meta`

    @property
    def excerpt(self) -> Excerpt:
        return Excerpt(self.number, replace(self.record, meta=self.metadata or None))

    @cached_property
    def tokenized_sentences(self) -> list["Sentence"]:
        """The sentences with all their words, in lower case."""
        terms = self.corpus.terms
        analysis = terms.analysis
        sentences = []
        for number in self._within(analysis.sentence_text):
            sentence = Sentence(analysis.sentence(number), [], self.options.new_child(), {})
            for token in range(analysis.token_ends[number], analysis.token_ends[number + 1]):
                metadata = {"pos": str(terms.tags[token])} if terms.recipe.tag_pos else {}
                sentence.words.append(Word(terms.written(token).lower(), token, sentence.options.new_child(), metadata))
            sentences.append(sentence)
        return sentences

    @cached_property
    def processed_sentences(self) -> list["Sentence"]:
        """The same without stop words, and stemmed. The two forms share their options and metadata."""
        terms = self.corpus.terms

        def processed(words: list[Word]) -> list[Word]:
            kept = (word for word in words if terms.content[word.token])
            return [Word(terms.names[terms.term[word.token]], word.token, word.options, word.metadata) for word in kept]

        return [Sentence(s.text, processed(s.words), s.options, s.metadata) for s in self.tokenized_sentences]

    def weights(self) -> np.ndarray:
        """Each word's `weight`."""
        if "tokenized_sentences" in vars(self):
            words = (word for sentence in self.tokenized_sentences for word in sentence.words)
            return np.array([word.options.get("weight", 1) for word in words], np.float64)
        return np.full(len(self._within(self.corpus.terms.text)), self.options.get("weight", 1), np.float64)

    def _within(self, owners: np.ndarray) -> range:
        return range(*owners.searchsorted(np.array([self.number, self.number + 1], owners.dtype)))


@dataclass
class Sentence:
    text: str
    words: list["Word"]
    options: ChainMap[str, Any] = field(repr=False)
    metadata: dict[str, Any]


@dataclass
class Word:
    text: str
    token: int  # its place in the corpus's analysis
    options: ChainMap[str, Any] = field(repr=False)
    metadata: dict[str, Any]


def _settings(options: Mapping[str, Any]) -> Settings:
    settings = make_settings(**{"method": PRESET_METHODS.get(options.get("preset", ""), "thesis"), **options})
    if settings.method not in DEFAULTS:
        raise WhiskError(f"a Corpus takes the methods {', '.join(DEFAULTS)}, not {settings.method!r}")
    return settings


def _steps(settings: Settings) -> Steps:
    return cast(GraphMethod, get_method(settings.method)).steps


def _named(names: Sequence[str], values: np.ndarray, wanted: np.ndarray) -> dict[str, float]:
    return {names[term]: float(values[term]) for term in np.flatnonzero(wanted).tolist()}
