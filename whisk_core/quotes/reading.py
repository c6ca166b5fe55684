"""A job's excerpts as weighted columns, read once for its paths, label and quotes."""

import threading
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whisk_core.hashing import find_slots, table_size
from whisk_core.quotes import cues
from whisk_core.quotes.tune import P
from whisk_core.text.analysis import Analysis, analyze
from whisk_core.text.characters import code_points, word_keys
from whisk_schemas.stages import Excerpt, Job

MIX = np.uint64(0x9E3779B97F4A7C15)  # odd, so that multiplying by it loses nothing of a key
_USUAL_TOKENS = 30  # a longer text has more say, but not in proportion
_BOILERPLATE_TOKENS = 10  # nobody writes this many of another's words by chance
_last = threading.local()


@dataclass(frozen=True)
class Reading:
    job: Job
    excerpts: list[Excerpt]
    analysis: Analysis
    codes: np.ndarray  # the excerpts' code points, end to end
    stem_keys: np.ndarray  # a stem: the same in every job
    # For each sentence
    lengths: np.ndarray
    weights: np.ndarray
    wordings: np.ndarray  # equal for sentences with the same stems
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
    def stem_word(self) -> np.ndarray:
        """For each stem, a token that has it."""
        token = np.zeros(len(self.stem_keys), np.intp)
        token[self.analysis.stem] = np.arange(len(self.sentence))
        return token

    @cached_property
    def holders(self) -> np.ndarray:
        """For each stem, how many of the theme's distinct texts use it as a content word."""
        at = np.flatnonzero(self.content & ~self.analysis.sentence_signature[self.sentence])
        pairs = np.sort(self.analysis.stem[at].astype(np.int64) << 32 | self.text[at])
        pairs = pairs[np.append(True, pairs[1:] != pairs[:-1])[: len(pairs)]]
        return np.bincount(pairs >> 32, self.text_weights[pairs & 0xFFFFFFFF], len(self.stem_keys))

    @cached_property
    def text_weights(self) -> np.ndarray:
        return np.array([excerpt.weight for excerpt in self.excerpts])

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
        share = np.maximum(self.holders - 0.6 * texts / len(self.excerpts), 0) / texts
        return share * np.log1p(share / self.stream_shares) * np.sqrt(self.substance)

    @cached_property
    def substance(self) -> np.ndarray:
        """For each stem, how much it says: about 1 for a plain noun. Vague words have short static vectors."""
        assert self.analysis.vocabulary is not None
        return np.clip(self.analysis.vocabulary.lengths[self.analysis.word[self.stem_word]] / 12, 0.2, 1.3)


def read(job: Job) -> Reading:
    """Where one thread runs both stages of a job, the second finds it already read."""
    reading: Reading | None = getattr(_last, "reading", None)
    if reading is None or reading.job is not job:
        reading = _last.reading = read_excerpts(job, job.excerpts)
    return reading


def forget() -> None:
    _last.reading = None


def read_excerpts(job: Job, excerpts: list[Excerpt]) -> Reading:
    texts = [excerpt.source.text for excerpt in excerpts]
    analysis = analyze(texts)
    codes, starts = code_points(texts)
    lengths = np.diff(analysis.token_ends)
    sentence = np.repeat(np.arange(len(lengths)), lengths)
    text = analysis.sentence_text[sentence].astype(np.intp)
    token_cues = cues.token_cues(analysis, text)
    stem_keys = word_keys(analysis.stems)

    sums = np.zeros(len(sentence) + 1, np.uint64)
    np.cumsum(stem_keys[analysis.stem], out=sums[1:])
    wordings, _ = number(np.diff(sums[analysis.token_ends]))
    repeats = np.where(lengths >= _BOILERPLATE_TOKENS, np.bincount(wordings)[wordings], 1)
    sizes = np.maximum(np.bincount(text, minlength=len(texts)) / _USUAL_TOKENS, 1)
    say = np.array([excerpt.weight for excerpt in excerpts]) / sizes**P.longtext
    origin = starts[text]
    return Reading(
        job=job,
        excerpts=excerpts,
        analysis=analysis,
        codes=codes,
        stem_keys=stem_keys,
        lengths=lengths,
        weights=say[analysis.sentence_text] * ~analysis.sentence_signature / repeats**0.7,
        wordings=wordings,
        origins=starts[analysis.sentence_text],
        sentence=sentence,
        text=text,
        cues=token_cues,
        content=~analysis.stop & (token_cues & (cues.VAGUE | cues.FILLER | cues.PERSONAL) == 0),
        start=origin + analysis.token_start,
        end=origin + analysis.token_end,
    )


def number(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A small number for each key, equal where keys are equal, and the key of each number (0 where unused)."""
    table, slots = np.zeros(table_size(len(keys) * 2 // 3 + 1), np.uint64), np.empty(len(keys), np.int64)
    find_slots(table, keys | np.uint64(1), True, slots)
    return slots, table
