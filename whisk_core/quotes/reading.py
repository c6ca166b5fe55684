"""A job's excerpts as weighted columns, read once for its paths, label and quotes."""

import re
import threading
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from whisk_core.hashing import slot_for, table_size
from whisk_core.jit import kernel
from whisk_core.quotes import cues
from whisk_core.text.analysis import Analysis, analyze
from whisk_core.text.characters import code_points, word_keys
from whisk_core.text.table import embed
from whisk_schemas.stages import Excerpt, Job

MIX = np.uint64(0x9E3779B97F4A7C15)  # odd, so that multiplying by it loses nothing of a key
_ENOUGH_EXCERPTS, _ENOUGH_CHARACTERS = 50, 16_000
_USUAL_TOKENS = 30  # a longer text has more say, but not in proportion
_BOILERPLATE_TOKENS = 10  # nobody writes this many of another's words by chance
_GREETING = re.compile(r"\w+(?: +(?:[A-ZÀ-Þ][\w.'’-]*|and|of|the|und|or)){1,8} *(?=[,:;!\r\n–—-]|\Z)")
_last = threading.local()


@dataclass(frozen=True)
class Reading:
    job: Job
    excerpts: list[Excerpt]
    analysis: Analysis
    codes: np.ndarray  # the excerpts' code points, end to end
    stem_keys: np.ndarray  # a stem: the same in every job
    text_weights: np.ndarray  # an excerpt: how many distinct texts it stands for
    originals: np.ndarray  # the sentences that repeat no earlier one
    # For each sentence
    lengths: np.ndarray
    weights: np.ndarray
    origins: np.ndarray  # where its excerpt starts in `codes`
    # For each token
    sentence: np.ndarray
    text: np.ndarray
    cues: np.ndarray
    content: np.ndarray  # neither a stop word nor padding
    start: np.ndarray  # in `codes`
    end: np.ndarray

    def per_sentence(self, values: np.ndarray) -> np.ndarray:
        """The sum of a value over each sentence's tokens."""
        return np.bincount(self.sentence, values, len(self.lengths))

    @cached_property
    def stem_token(self) -> np.ndarray:
        """For each stem, a token that has it."""
        token = np.zeros(len(self.stem_keys), np.intp)
        token[self.analysis.stem] = np.arange(len(self.sentence))
        return token

    @cached_property
    def holders(self) -> np.ndarray:
        """For each stem, how many of the theme's distinct texts use it as a content word."""
        at = np.flatnonzero(self.content & ~self.analysis.sentence_signature[self.sentence])
        at = at[number(self.stem_keys[self.analysis.stem[at]] + self.text[at].astype(np.uint64) * np.uint64(2))[1]]
        return np.bincount(self.analysis.stem[at], self.text_weights[self.text[at]], len(self.stem_keys))

    @cached_property
    def stream_shares(self) -> np.ndarray:
        """For each stem, the share of the stream's passages that hold it."""
        stem_of = np.zeros(len(self.analysis.words), np.intp)
        stem_of[self.analysis.word] = self.analysis.stem
        passages = np.bincount(stem_of, self.analysis.word_frequencies(self.job), len(self.stem_keys))
        return np.minimum((passages + 0.5) / (self.job.stream_size + 1), 1)

    @cached_property
    def salience(self) -> np.ndarray:
        """For each stem, how well it tells this theme from the rest of the stream: common here, and rarer there."""
        texts = self.text_weights.sum()
        share = np.maximum(self.holders - 0.7 * texts / len(self.excerpts), 0.1 * self.holders) / texts
        # Copies are in the stream's frequencies, so they are taken out of them with the theme's other texts.
        copied = sum(excerpt.copies for excerpt in self.excerpts) / len(self.excerpts)
        size = self.job.stream_size + 1
        here = min(texts * copied, size)
        elsewhere = (np.maximum(self.stream_shares * size - self.holders * here / texts, 0) + 0.3) / (size - here + 12)
        lift = np.log((share + 0.02) / (elsewhere + 0.02))
        return share**0.8 * (np.maximum(lift, 0) + 0.1) * np.sqrt(self.substance)

    @cached_property
    def rarity(self) -> np.ndarray:
        return np.log1p(1 / self.stream_shares)

    @cached_property
    def closeness(self) -> np.ndarray:
        """For each stem, the cosine of its vector with the sum of the theme's other words; 0 for stop words."""
        assert self.analysis.vocabulary is not None
        held = np.flatnonzero(self.holders)
        words, ends = self.analysis.word[self.stem_token[held]], np.arange(len(held) + 1, dtype=np.int32)
        vectors = embed(self.analysis.vocabulary, words, ends, 1 / self.analysis.vocabulary.lengths)
        each = (self.rarity * self.substance)[held].astype(np.float32)
        centre = (each * self.holders[held].astype(np.float32)) @ vectors
        closeness = np.zeros(len(self.holders))
        closeness[held] = (vectors @ centre - each * self.text_weights.min()) / (np.linalg.norm(centre) + 1e-9)
        return closeness

    @cached_property
    def substance(self) -> np.ndarray:
        """For each stem, how much it says: about 1 for a plain noun. Vague words have short static vectors."""
        assert self.analysis.vocabulary is not None
        return np.minimum(self.analysis.vocabulary.lengths[self.analysis.word[self.stem_token]] / 12 + 1e-3, 1.3)


def read(job: Job) -> Reading:
    """Where one thread runs both stages of a job, the second finds it already read."""
    reading: Reading | None = getattr(_last, "reading", None)
    if reading is None or reading.job is not job:
        reading = _last.reading = _read(job)
    return reading


def forget() -> None:
    _last.reading = None


def _sample(job: Job) -> list[Excerpt]:
    """A large theme's label and quotes settle long before all its excerpts are read."""
    excerpts = job.excerpts
    sizes = np.array([len(excerpt.source.text) for excerpt in excerpts])
    room = _ENOUGH_CHARACTERS * max(1, job.settings.quotes / 5, job.settings.words / 200)
    whole = job.query is not None or job.settings.method != "whisk"  # the papers' methods rank every sentence
    if whole or len(excerpts) <= _ENOUGH_EXCERPTS or sizes.sum() <= room:
        return excerpts
    # A draw by weight and copies that depends on each text alone, so that quotes change little as texts arrive.
    seqs = np.array([excerpt.seq + 1 for excerpt in excerpts], np.uint64)
    luck = (seqs * MIX >> np.uint64(40)) / np.array([excerpt.weight**0.5 * excerpt.copies for excerpt in excerpts])
    order = np.argsort(luck, kind="stable")
    count = max(int(np.searchsorted(np.cumsum(sizes[order]), room)), _ENOUGH_EXCERPTS)
    kept = [excerpts[index] for index in np.sort(order[:count]).tolist()]
    scale = sum(excerpt.weight for excerpt in excerpts) / sum(excerpt.weight for excerpt in kept)
    return [replace(excerpt, weight=excerpt.weight * scale) for excerpt in kept]


def _read(job: Job) -> Reading:
    excerpts = _sample(job)
    texts = [excerpt.source.text for excerpt in excerpts]
    analysis = analyze(texts)
    codes, starts = code_points(texts)
    lengths = analysis.token_ends[1:] - analysis.token_ends[:-1]
    sentence = np.repeat(np.arange(len(lengths)), lengths)
    text = analysis.sentence_text[sentence].astype(np.intp)
    token_cues = cues.token_cues(analysis, text)
    _mark_greetings(analysis, sentence, token_cues)
    stem_keys = word_keys(analysis.stems)

    sums = np.zeros(len(sentence) + 1, np.uint64)
    np.cumsum(stem_keys[analysis.stem], out=sums[1:])
    sums = sums[analysis.token_ends]
    wordings, originals = number(sums[1:] - sums[:-1])
    repeats = np.where(lengths >= _BOILERPLATE_TOKENS, np.bincount(wordings)[wordings], 1)
    sizes = np.maximum(np.bincount(text, minlength=len(texts)) / _USUAL_TOKENS, 1)
    text_weights = np.array([excerpt.weight for excerpt in excerpts], np.float64)
    say = text_weights / sizes**0.25
    origin = starts[text]
    return Reading(
        job=job,
        excerpts=excerpts,
        analysis=analysis,
        codes=codes,
        stem_keys=stem_keys,
        text_weights=text_weights,
        lengths=lengths,
        weights=say[analysis.sentence_text] * ~analysis.sentence_signature / repeats**0.7,
        originals=originals,
        origins=starts[analysis.sentence_text],
        sentence=sentence,
        text=text,
        cues=token_cues,
        content=~analysis.stop & (token_cues & (cues.VAGUE | cues.FILLER | cues.PERSONAL | cues.GREETING) == 0),
        start=origin + analysis.token_start,
        end=origin + analysis.token_end,
    )


def _mark_greetings(analysis: Analysis, sentence: np.ndarray, token_cues: np.ndarray) -> None:
    """Spread the cue from the "Dear" that starts a letter over the name that follows, and clear it elsewhere."""
    marked = np.flatnonzero(token_cues & cues.GREETING)
    token_cues[marked] &= ~cues.GREETING
    for token, own in zip(marked.tolist(), sentence[marked].tolist(), strict=True):
        text = analysis.texts[analysis.sentence_text.item(own)]
        if token == analysis.token_ends.item(own) and (
            found := _GREETING.match(text, analysis.token_start.item(token))
        ):
            named = analysis.token_start[token : analysis.token_ends.item(own + 1)].searchsorted(found.end())
            token_cues[token : token + named] = cues.GREETING


def number(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number the distinct keys from 0, without sorting. Returns each key's number, and a place of each number."""
    table, numbers, places = np.zeros(table_size(len(keys)), np.uint64), *np.empty((2, len(keys)), np.int64)
    count = _number(keys, table, np.empty(len(table), np.int32), numbers, places)
    return numbers, places[:count]


@kernel
def _number(keys: np.ndarray, table: np.ndarray, in_slot: np.ndarray, numbers: np.ndarray, places: np.ndarray) -> int:
    count = 0
    for place in range(len(keys)):
        key = keys[place] | np.uint64(1)  # 0 marks an empty slot
        slot = slot_for(table, key)
        if table[slot] == 0:
            table[slot], in_slot[slot], places[count] = key, count, place
            count += 1
        numbers[place] = in_slot[slot]
    return count
