"""A theme's possible quotes: first those that show the theme best, then those that an overall summary may want."""

from functools import cached_property

import numpy as np
from msgspec.structs import replace

from whisk_core.quotes import standalone
from whisk_core.quotes.coverage import CONTENT, chances, cover, terms_of
from whisk_core.quotes.overall import pack_sentence, pack_theme
from whisk_core.quotes.paths import alignments
from whisk_core.quotes.reading import Reading
from whisk_core.quotes.sides import sides_of
from whisk_core.quotes.spans import LEFTOVER_QUOTES, SUMMARY_ONLY, clipped, word_count, wording
from whisk_core.quotes.tune import P
from whisk_core.text.analysis import sentence_vectors
from whisk_core.text.table import unit
from whisk_core.thesis.units import Widener
from whisk_schemas.stages import UNTHEMED, Candidate, Candidates, Path

_SPARE = 3  # in case texts leave the theme, or another theme shows the same words
_WORDS_A_QUOTE = 20
_ALIKE = 0.6  # the share of their content words that makes two quotes say the same
_OPENING_SEQS, _OPENING_TOKENS = 3, (40, 150)


def find_candidates(reading: Reading, paths: list[Path], query_stems: np.ndarray | None) -> Candidates:
    job = reading.job
    found = Candidates(job.stream, job.theme, job.version, [], [])
    if not len(reading.sentence):
        return found
    chooser = _Chooser(reading, paths, query_stems)
    if job.query is None and job.settings.quotes:
        chooser.show_theme()
    opening = _opening(reading)
    chooser.serve_summary(opening)
    found.candidates = chooser.candidates
    speakers = [excerpt.source.author for excerpt in reading.excerpts]
    found.payload = pack_theme(chooser.terms, chooser.offered_terms(), speakers, opening)
    return found


class _Chooser:
    def __init__(self, reading: Reading, paths: list[Path], query_stems: np.ndarray | None) -> None:
        self.reading, self.job, self.terms = reading, reading.job, terms_of(reading)
        self.candidates: list[Candidate] = []
        self._offered: dict[int, Candidate | None] = {}
        self._wordings = {wording(quote.text) for quote in self.job.rejected}
        self._shown: list[set[int]] = []
        options = self.job.settings.graph_options
        self._widener = Widener(self.job.excerpts, options.quote_unit, options.max_quote_words)
        self._limits = options.min_quote_words or 0, options.max_quote_words or np.inf

        self._first = standalone.first_tokens(reading)
        ends = reading.analysis.token_ends[1:]
        self._lengths = np.maximum(ends - self._first, 1)
        self._spans = np.stack([self._first * 2, ends * 2], axis=1)
        self._merits = standalone.merits(reading, self._first)
        if options.max_quote_words:
            self._merits[self._lengths > options.max_quote_words] *= 1e-3
        if options.min_quote_words and options.quote_unit in (None, "sentence"):
            self._merits[self._lengths < options.min_quote_words] *= 1e-3
        self._aligned = 1 + P.pathb * alignments(reading, paths)
        self._text = reading.analysis.sentence_text
        self._relevance = np.ones(len(self._text))
        if query_stems is not None:
            self._favour(query_stems)
        counts = self.terms.counts
        self._shares = np.maximum(counts - P.discount * self.terms.unit, 0.1 * counts) / self.terms.tokens

    def _favour(self, query_stems: np.ndarray) -> None:
        reading = self.reading
        self.terms.worth[query_stems + 1] *= P.qb
        asked = np.zeros(len(reading.stem_keys))
        asked[query_stems] = 1
        on_query = reading.per_sentence(asked[reading.analysis.stem]) > 0
        fits = np.array([excerpt.fit for excerpt in reading.excerpts])
        self._relevance = fits[self._text] ** P.qm * np.where(on_query, 1, P.ask)

    def show_theme(self) -> None:
        """Sentences that are on the theme and differ, from different texts, with one from each side first."""
        reading, terms, leftovers = self.reading, self.terms, self.job.theme == UNTHEMED
        wanted = (LEFTOVER_QUOTES if leftovers else self.job.settings.quotes) + _SPARE
        chance = chances(self._shares, terms.worth, terms.kinds, 3 * _WORDS_A_QUOTE)
        values = chance * np.where(terms.kinds & CONTENT, 1, 0.25)
        backing = np.array([_backing(excerpt.copies, excerpt.source.score) for excerpt in reading.excerpts])
        appeal = self._merits * self._aligned * backing[self._text] / (self._lengths + 6) ** 0.7
        if not leftovers:
            appeal *= self._centrality()

        def pick(appeal: np.ndarray, most: int) -> list[int]:
            return self._cover(chance * 0.5, appeal, 2 * most + len(self._wordings), again=0.05, values=values)

        for side, texts in sides_of(reading):
            for sentence in pick(appeal * texts[self._text], 1):
                if candidate := self._offer(sentence):
                    candidate.quote = replace(candidate.quote, notes={**(candidate.quote.notes or {}), "side": side})
                    self._shown.append(self._content(sentence))
                    appeal[self._text == self._text[sentence]] *= 0.05
                    break
        picks = pick(appeal, wanted)
        floor = 0.1 * appeal[picks].max(initial=0)
        texts_shown = {candidate.seq for candidate in self.candidates}
        for sentence in picks:
            if len(self._shown) >= wanted:
                break
            excerpt = reading.excerpts[self._text.item(sentence)]
            said = excerpt.copies > 1 and excerpt.seq in texts_shown
            if self._shown and (said or appeal[sentence] < floor or self._repeats(sentence)):
                continue
            if self._offer(sentence):
                self._shown.append(self._content(sentence))
                texts_shown.add(excerpt.seq)

    def serve_summary(self, opening: slice | None) -> None:
        """Sentences that cover what the theme, and the stream around it, talk of most."""
        terms, words = self.terms, self.job.settings.words
        if not words:
            return
        shares = self._shares
        if self.job.query is None:
            nodes = slice(1, len(self.reading.stem_keys) + 1)
            here = self.reading.holders / self.reading.text_weights.sum()
            shares = shares.copy()
            shares[nodes] *= np.minimum(self.reading.stream_shares / np.maximum(here, 1e-9), 1) ** P.spread
        chance = chances(shares, terms.worth, terms.kinds, words)
        appeal = self._summary_merits / self._lengths
        appeal[self._lengths > words * 1.2] *= 0.01
        most = int(P.offers + words // 25 if self.job.query is None else 30 + words // 4)
        picks = self._cover(np.sqrt(chance), appeal, most, values=chance)
        if opening:
            picks += np.unique(self.reading.sentence[opening]).tolist()
        for sentence in picks:
            if candidate := self._offer(sentence):
                candidate.payload[SUMMARY_ONLY] = True

    def offered_terms(self) -> np.ndarray:
        spans = [self._spans[sentence] for sentence, candidate in self._offered.items() if candidate]
        flat = self.terms.of_tokens.ravel()
        return np.concatenate([flat[:0], *(flat[start:end] for start, end in spans)])

    @cached_property
    def _summary_merits(self) -> np.ndarray:
        return (
            self._merits**P.merit * np.where(self._merits > P.floor, 1, 0.3) * self._relevance * self._aligned**P.hand
        )

    def _centrality(self) -> np.ndarray:
        """For each sentence, how close it is to the theme's centre, where telling words count most."""
        reading = self.reading
        weights = np.zeros(len(reading.analysis.words))
        weights[reading.analysis.word] = (np.log1p(1 / reading.stream_shares) / reading.substance**0.4)[
            reading.analysis.stem
        ]
        vectors = sentence_vectors(reading.analysis, weights)
        closeness = vectors @ unit((reading.weights * reading.lengths).astype(np.float32) @ vectors)
        telling = reading.per_sentence(reading.salience[reading.analysis.stem] * reading.content)
        fits = np.array([excerpt.fit for excerpt in reading.excerpts])
        on_theme = np.minimum(telling / max(reading.salience.max(), 1e-9), 1) + 0.2
        return np.maximum(closeness, 0.05) * np.maximum(fits, 0.05)[self._text] ** 0.5 * on_theme**0.5

    def _cover(self, chance: np.ndarray, appeal: np.ndarray, most: int, **options: object) -> list[int]:
        terms, most = self.terms.of_tokens.ravel(), min(most, len(appeal))
        return cover(terms, self._spans, chance, appeal, self._lengths, most=most, sources=self._text, **options)[0]  # type: ignore[arg-type]

    def _offer(self, sentence: int) -> Candidate | None:
        """Add a sentence to the candidates, unless it is there already, was rejected or breaks a word limit."""
        if sentence in self._offered:
            return None
        self._offered[sentence] = None
        excerpt = self.reading.excerpts[self._text.item(sentence)]
        start, end = standalone.span(self.reading, sentence, self._first.item(sentence))
        quote = self._widener.quote(excerpt, start, end, self.job.theme)
        fewest, most = self._limits
        if word_count(quote.text) > most and not self.candidates:
            quote = clipped(quote, int(most))
        if (words := wording(quote.text)) in self._wordings or not fewest <= word_count(quote.text) <= most:
            return None
        self._wordings.add(words)
        terms = self.terms.of_tokens[self._first.item(sentence) : self._spans.item(sentence, 1) // 2]
        payload = pack_sentence(self.terms.keys[terms], self._summary_merits.item(sentence))
        candidate = Candidate(quote, excerpt.seq, 1 / (1 + len(self.candidates)), payload=payload)
        self._offered[sentence] = candidate
        self.candidates.append(candidate)
        return candidate

    def _content(self, sentence: int) -> set[int]:
        tokens = slice(*self.reading.analysis.token_ends[sentence : sentence + 2])
        return set(self.reading.analysis.stem[tokens][self.reading.content[tokens]].tolist())

    def _repeats(self, sentence: int) -> bool:
        own = self._content(sentence)
        return any(len(own & other) > _ALIKE * len(own | other) or own <= other for other in self._shown)


def _backing(copies: int, votes: float | None) -> float:
    """Copies and votes raise a text's chance to be quoted, slowly, so that they drown nothing."""
    return copies**0.2 * (1 + min(votes, 1000)) ** 0.04 if votes and votes > 0 else copies**0.2


def _opening(reading: Reading) -> slice | None:
    """The tokens with which a speaker opened the stream, if this theme has them. Meetings start with their subject."""
    for index, excerpt in enumerate(reading.excerpts[:_OPENING_SEQS]):
        if excerpt.seq < _OPENING_SEQS and not excerpt.start and excerpt.source.author and reading.job.query is None:
            start, end = np.searchsorted(reading.text, [index, index + 1]).tolist()
            if end - start >= _OPENING_TOKENS[0]:
                return slice(start, min(end, start + _OPENING_TOKENS[1]))
    return None
