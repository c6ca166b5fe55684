"""Texts as terms: stems or plain words, each of which counts or is ignored."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from whisk_core.tagging import tag_sentences
from whisk_core.text.analysis import Analysis, analyze
from whisk_core.text.characters import word_keys
from whisk_core.thesis.recipes import Recipe
from whisk_core.thesis.stop_lists import STOP_LISTS

NO_PAUSE, COMMA, FULL_STOP = range(3)
PAUSES = ("", ",", ".")
_PAUSE_MARKS = [ord(mark) for mark in ",;:.!?()…—–，。；：！？"]


class Terms:
    """An `Analysis` as a recipe reads it. Arrays have one entry a token unless they say otherwise."""

    def __init__(self, texts: Sequence[str], recipe: Recipe) -> None:
        self.recipe = recipe
        self.analysis = analysis = _analyze(texts, recipe.tokenizer)
        self.term = analysis.stem if recipe.stem else analysis.word
        self.names = analysis.stems if recipe.stem else analysis.words
        self.sentence = np.repeat(np.arange(len(analysis.sentence_text)), np.diff(analysis.token_ends))
        self.text = analysis.sentence_text[self.sentence]
        self.content = ~(self._stop() | analysis.sentence_signature[self.sentence])

    def _stop(self) -> np.ndarray:
        analysis, recipe = self.analysis, self.recipe
        listed = STOP_LISTS[recipe.stop_list] + [word.strip().lower() for word in recipe.stop_words]
        stop = np.isin(analysis.keys, word_keys(listed))
        if recipe.stop_list == "none":
            return stop[analysis.word]
        stop |= np.array([len(word) == 1 and word.isascii() for word in analysis.words], np.bool_)
        return stop[analysis.word] | analysis.stop

    def pairs(self, owner: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each distinct (owner, term) among the content tokens, with its count. `owner` is `text` or `sentence`."""
        packed, counts = np.unique((owner.astype(np.int64) << 32 | self.term)[self.content], return_counts=True)
        return packed >> 32, packed & 0xFFFFFFFF, counts

    def text_frequencies(self) -> np.ndarray:
        """Per term: how many of the texts hold it."""
        return np.bincount(self.pairs(self.text)[1], minlength=len(self.names))

    def spelling(self, term: int) -> str:
        """The commonest word that has this term."""
        return self.analysis.words[np.bincount(self.analysis.word[self.term == term]).argmax()]

    def written(self, token: int) -> str:
        analysis = self.analysis
        return analysis.texts[self.text[token]][analysis.token_start[token] : analysis.token_end[token]]

    @cached_property
    def pauses(self) -> np.ndarray:
        """What follows each token: NO_PAUSE, a COMMA or the like, or the FULL_STOP of its sentence."""
        analysis = self.analysis
        codes = np.frombuffer("".join(analysis.texts).encode("utf-32-le", "surrogatepass"), np.uint32)
        marks = np.flatnonzero(np.isin(codes, _PAUSE_MARKS))
        origin = np.cumsum([0, *map(len, analysis.texts)])[self.text]
        after, before = (np.searchsorted(marks, origin + at) for at in (analysis.token_end, analysis.token_start))
        pauses = np.full(len(self.term), FULL_STOP)
        inside = np.flatnonzero(self.sentence[1:] == self.sentence[:-1])
        pauses[inside] = np.where(before[inside + 1] > after[inside], COMMA, NO_PAUSE)
        return pauses

    @cached_property
    def tags(self) -> np.ndarray:
        """Parts of speech, as strings."""
        analysis = self.analysis
        if self.recipe.tagger == "lexicon":
            return np.array(tag_sentences([analysis.words])[0], "U5")[analysis.word]
        pauses, ends = self.pauses.tolist(), analysis.token_ends.tolist()
        sentences = (
            [piece for token in range(first, last) for piece in (self.written(token), PAUSES[pauses[token]]) if piece]
            for first, last in pairwise(ends)
        )
        tags = np.array([tag for tags in tag_sentences(sentences, "nltk") for tag in tags], "U5")
        paused = self.pauses > NO_PAUSE
        return tags[np.arange(len(paused)) + np.cumsum(paused) - paused]


def inverse_frequencies(frequencies: np.ndarray, texts: int) -> np.ndarray:
    """scikit-learn's smoothed IDF."""
    return np.log((1 + texts) / (1 + frequencies)) + 1


def _analyze(texts: Sequence[str], tokenizer: str) -> Analysis:
    if tokenizer == "whisk":
        return analyze(texts)
    from whisk_core.thesis.nltk_analysis import analyze_with_nltk

    return analyze_with_nltk(texts)
