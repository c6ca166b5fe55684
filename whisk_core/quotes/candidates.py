"""A theme's possible quotes: first those that show the theme best, then those that an overall summary may want."""

import numpy as np

from whisk_core.quotes import standalone, trimming
from whisk_core.quotes.aptness import adds_to, aptness
from whisk_core.quotes.coverage import Gist, Sentences, chances, shares_of, terms_of
from whisk_core.quotes.cues import PARTICIPLE
from whisk_core.quotes.labels import Naming, name
from whisk_core.quotes.overall import pack_sentence, pack_theme
from whisk_core.quotes.paths import alignments
from whisk_core.quotes.reading import Reading
from whisk_core.quotes.sides import sides_of
from whisk_core.quotes.spans import LEFTOVER_QUOTES, SUMMARY_ONLY, clipped, word_count, wording
from whisk_core.thesis.units import Widener
from whisk_schemas.stages import UNTHEMED, Candidate, Candidates, Excerpt, Path

_SPARE = 2  # in case texts leave the theme, or another theme shows the same words
_THEME_WORDS = 60  # about what a theme's quotes come to
_SAME_TEXT = 0.05
_WORST_SHOWN = 0.06  # of the best sentence's appeal: fewer quotes are better than a poor one
_LEAST_MERIT, _LEAST_CENTRALITY, _LEAST_MENTION = 0.65, 0.33, 0.65
_ABOUT = 1.4  # the mentions of a sentence that starts with the subject
_CAMPAIGN = 0.2  # of the texts, copies included
_POOR = 0.1  # a sentence under one of those limits is shown only as a first quote
_PATH_BONUS = 0.3
_QUERY_WORTH = 3.0
_BRIEF_TOKENS = 60
_OPENING_SEQS, _OPENING_TOKENS = 3, (40, 120)


def find_candidates(reading: Reading, paths: list[Path], query_stems: np.ndarray | None) -> Candidates:
    job = reading.job
    found = Candidates(job.stream, job.theme, job.version, [], [])
    if not len(reading.sentence):
        return found
    naming = Naming([], [], []) if job.theme == UNTHEMED else name(reading)
    found.labels, found.keywords = naming.labels, [phrase.text for phrase in naming.keywords]
    chooser, opening = _Chooser(reading, paths, naming, query_stems), _opening(reading)
    if job.query is None and job.settings.quotes:
        if job.theme == UNTHEMED:
            chooser.show_leftovers()
        else:
            chooser.show_theme(naming)
    if job.settings.words:
        chooser.serve_summary(opening)
    found.candidates = chooser.candidates
    authors = [excerpt.source.author for excerpt in reading.excerpts]
    found.payload = pack_theme(chooser.terms, chooser.offered_terms, authors, opening)
    return found


class _Chooser:
    def __init__(self, reading: Reading, paths: list[Path], naming: Naming, query_stems: np.ndarray | None) -> None:
        self.terms = terms_of(reading)
        self.candidates: list[Candidate] = []
        self.offered_terms: list[np.ndarray] = []
        self._reading, self._job, self._text = reading, reading.job, reading.analysis.sentence_text
        self._tried: set[int] = set()
        self._wordings = {wording(quote.text) for quote in self._job.rejected}
        self._shown: list[Gist] = []
        self._shown_texts: set[int] = set()
        self._shares = shares_of(self.terms.counts, self.terms.unit, self.terms.tokens)

        self._first, self._merits = standalone.appraise(reading)
        self._ends = reading.analysis.token_ends[1:]
        self._lengths = np.maximum(self._ends - self._first, 1)
        self._sentences = Sentences(
            self.terms.of_tokens.ravel(), self._first * 2, self._ends * 2, self._lengths, self._text
        )
        options = self._job.settings.graph_options
        self._widener = Widener(self._job.excerpts, options.quote_unit, options.max_quote_words)
        self._fewest, self._most = options.min_quote_words or 0, options.max_quote_words
        if self._most:
            self._merits[self._lengths > self._most] *= 1e-3
        if self._fewest and options.quote_unit in (None, "sentence"):
            self._merits[self._lengths < self._fewest] *= 1e-3

        fits = np.array([max(excerpt.fit, 0.05) for excerpt in reading.excerpts])[self._text]
        self._on_theme = 1 + _PATH_BONUS * alignments(reading, paths)
        if self._job.theme != UNTHEMED:
            self._centrality, self._mentions = aptness(reading, naming)
            self._on_theme *= np.sqrt(fits) * self._centrality
        self._on_theme /= self._on_theme.max()
        if query_stems is None:
            self._summary_merits = self._merits**0.5 * self._on_theme**0.04 * _generality(reading)
        else:
            self.terms.worth[query_stems + 1] *= _QUERY_WORTH
            self._summary_merits = self._merits**0.45 * self._on_theme * fits**1.2 * _on_query(reading, query_stems)

    def show_theme(self, naming: Naming) -> None:
        """Sentences that are on the label's subject and differ, from different texts, with one from each side first."""
        copies = np.array([excerpt.copies for excerpt in self._reading.excerpts])
        # A form letter that much of the theme sent is on its subject, whatever the label says.
        campaign = (copies > max(_CAMPAIGN * (copies @ self._reading.text_weights), 2))[self._text]
        mentions = np.minimum(self._mentions + campaign, 2)
        sound = (mentions >= _LEAST_MENTION) & (self._merits >= _LEAST_MERIT)
        appeal = self._appeal() * (0.1 + mentions) * np.where(sound, 1, _POOR)
        # A minority's view lies off the centre, so only the other quotes have to be central.
        self._show_sides(appeal, sound & (mentions >= _ABOUT))
        central = campaign | (self._centrality >= min(_LEAST_CENTRALITY, 0.55 * self._centrality.max()))
        good, appeal = sound & central, appeal * np.where(central | ~sound, 1, _POOR)

        wanted = self._job.settings.quotes + _SPARE
        picks = self._pick(appeal, 2 * wanted)
        floor = _WORST_SHOWN * max(map(appeal.item, picks), default=0)
        named = {stem + 1 for part in naming.parts for stem in part.stems}
        # Coverage favours what is new, and the newest is often off the theme, so clearly weaker sentences wait.
        for sentence in sorted(picks, key=lambda each: appeal.item(each) < 6 * floor):
            strong = appeal.item(sentence) >= floor or campaign.item(sentence)
            worthy = good.item(sentence) and strong and not self._quoted(sentence)
            if not self._shown or (len(self._shown) < wanted and worthy and self._adds(sentence, named)):
                self._show(sentence)

    def show_leftovers(self) -> None:
        wanted = LEFTOVER_QUOTES + _SPARE
        for sentence in self._pick(self._appeal(), wanted):
            if len(self._shown) < wanted and not (self._quoted(sentence) or self._gist(sentence).repeats(self._shown)):
                self._show(sentence)

    def _show_sides(self, appeal: np.ndarray, outspoken: np.ndarray) -> None:
        """Lowers the `appeal` of the texts that it quotes."""
        for side, speaks in sides_of(self._reading, appeal, outspoken):
            sentence = next((each for each in self._pick(appeal * speaks, 1) if self._show(each)), None)
            if sentence is not None:
                appeal[self._text == self._text[sentence]] *= _SAME_TEXT
                if side:
                    quote = self.candidates[-1].quote
                    quote.notes = {**(quote.notes or {}), "side": side}

    def _quoted(self, sentence: int) -> bool:
        """Whether its text has been shown already. A lone text may be quoted again, unless it is a form letter."""
        excerpts, text = self._reading.excerpts, self._text.item(sentence)
        return text in self._shown_texts and (len(excerpts) > 1 or excerpts[text].copies > 1)

    def _appeal(self) -> np.ndarray:
        standing = _standing(self._reading.excerpts)
        return self._merits**2.4 * self._on_theme**1.3 * standing[self._text] / (self._lengths + 6) ** 0.7

    def _pick(self, appeal: np.ndarray, count: int) -> list[int]:
        chance = chances(self._shares, self.terms.worth, self.terms.content, _THEME_WORDS)
        values, most = chance * np.where(self.terms.content, 1, 0.25), 2 * count + len(self._wordings)
        return self._sentences.cover(values, chance * 0.5, appeal, most, again=_SAME_TEXT)[0]

    def _adds(self, sentence: int, named: set[int]) -> bool:
        """Whether it has words of substance that neither the label nor the quotes so far have, or reverses one."""
        gist, said = self._gist(sentence), named.union(*(shown.words for shown in self._shown))
        if gist.reverses(self._shown):
            return True
        if gist.repeats(self._shown) or gist.restates(self._shown):
            return False
        return adds_to(self._reading, [word - 1 for word in gist.words], [word - 1 for word in said])

    def serve_summary(self, opening: slice | None) -> None:
        """More sentences that cover the theme's graph, for the overall summary to choose from."""
        terms, words = self.terms, self._job.settings.words
        chance = chances(self._shares, terms.worth, terms.content, words)
        appeal = self._summary_merits / (self._lengths + 2) * np.where(self._lengths > words * 1.2, 0.01, 1)
        most = (8 + words // 15 if self._job.query is None else 30 + words // 4) + len(self._job.rejected)
        picks, _ = self._sentences.cover(chance, np.sqrt(chance), appeal, most)
        if opening:
            picks += dict.fromkeys(self._reading.sentence[opening].tolist())
        for sentence in picks:
            if self._offer(sentence):
                self.candidates[-1].payload[SUMMARY_ONLY] = True

    def _offer(self, sentence: int) -> bool:
        """Add a sentence to the candidates, unless it is there already, was rejected or breaks a word limit."""
        if sentence in self._tried:
            return False
        self._tried.add(sentence)
        excerpt, first = self._reading.excerpts[self._text.item(sentence)], self._first.item(sentence)
        quote = self._widener.quote(excerpt, *trimming.span(self._reading, sentence, first), self._job.theme)
        if self._most and word_count(quote.text) > self._most:
            if self.candidates:
                return False
            quote = clipped(quote, self._most)
        if (words := wording(quote.text)) in self._wordings or (self._fewest and word_count(quote.text) < self._fewest):
            return False
        self._wordings.add(words)
        self.offered_terms.append(terms := self.terms.of_tokens[first : self._ends.item(sentence)])
        payload = pack_sentence(self.terms.keys[terms], self._summary_merits.item(sentence))
        self.candidates.append(Candidate(quote, excerpt.seq, 1 / (1 + len(self.candidates)), payload=payload))
        return True

    def _show(self, sentence: int) -> bool:
        if offered := self._offer(sentence):
            self._shown.append(self._gist(sentence))
            self._shown_texts.add(self._text.item(sentence))
        return offered

    def _gist(self, sentence: int) -> Gist:
        return self._sentences.gist(sentence, self.terms.content, self.terms.turning)


def _generality(reading: Reading) -> np.ndarray:
    """Less than 1 for an anecdote: a sentence in the past tense, or in words that the stream uses nowhere else."""
    unique = reading.stems.stream_shares < 2 / (reading.job.stream_size + 1)
    past = np.minimum(reading.per_sentence(reading.cues & PARTICIPLE > 0), 2)
    own = reading.per_sentence(unique[reading.analysis.stem] & reading.content) / np.maximum(reading.lengths, 1)
    return np.exp(-0.05 * past - 0.3 * own)


def _on_query(reading: Reading, query_stems: np.ndarray) -> np.ndarray:
    """A sentence without the query's words may carry on a speaker's answer; in a short comment it seldom answers."""
    text = reading.analysis.sentence_text
    asked = reading.per_sentence(np.isin(reading.analysis.stem, query_stems)) > 0
    brief = (np.bincount(text, asked) > 0) & (np.bincount(reading.text, minlength=text[-1] + 1) < _BRIEF_TOKENS)
    return np.where(asked, 1, np.where(brief[text], 0.35, 0.8))


def _standing(excerpts: list[Excerpt]) -> np.ndarray:
    """Copies and votes raise a text's chance to be quoted, slowly, so that they drown nothing.

    A sentence from a reply or from deep in an argument often needs the rest, in ways that no word betrays.
    """
    facts = [
        (each.copies, each.source.score or 0, len(each.source.text), bool(each.source.parent)) for each in excerpts
    ]
    copies, votes, size, reply = np.array(facts, np.float64).T
    backing = copies**0.2 * (1 + np.fmin(np.fmax(votes, 0), 1000)) ** 0.04
    return backing * (1 - 0.25 * reply) / np.maximum(size / 250, 1) ** 0.2


def _opening(reading: Reading) -> slice | None:
    """The tokens with which a speaker opened the stream, if this theme has them. Meetings start with their subject."""
    for index, excerpt in enumerate(reading.excerpts[:_OPENING_SEQS]):
        if excerpt.seq < _OPENING_SEQS and not excerpt.start and excerpt.source.author and reading.job.query is None:
            start, end = np.searchsorted(reading.text, [index, index + 1]).tolist()
            if end - start >= _OPENING_TOKENS[0]:
                return slice(start, min(end, start + _OPENING_TOKENS[1]))
    return None
