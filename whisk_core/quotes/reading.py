"""A job's excerpts as weighted columns, read once for its paths, label and quotes."""

import re
import threading
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whisk_core.hashing import slot_for, table_size
from whisk_core.jit import kernel
from whisk_core.quotes import cues
from whisk_core.quotes.grammar import parse
from whisk_core.quotes.stems import Stems, weigh_stems
from whisk_core.text.analysis import Analysis, analyze
from whisk_core.text.characters import code_points, word_keys
from whisk_schemas.stages import Excerpt, Job

MIX = np.uint64(0x9E3779B97F4A7C15)  # odd, so that multiplying by it loses nothing of a key
_ENOUGH_EXCERPTS, _ENOUGH_CHARACTERS = 50, 16_000
_USUAL_TOKENS = 30  # a longer text has more say, but not in proportion
BOILERPLATE_TOKENS = 10  # nobody writes this many of another's words by chance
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
    roles: np.ndarray
    content: np.ndarray  # neither a stop word nor padding
    start: np.ndarray  # in `codes`
    end: np.ndarray

    def per_sentence(self, values: np.ndarray) -> np.ndarray:
        """The sum of a value over each sentence's tokens."""
        return np.bincount(self.sentence, values, len(self.lengths))

    @cached_property
    def stems(self) -> Stems:
        copies = sum(excerpt.copies for excerpt in self.excerpts) / len(self.excerpts)
        return weigh_stems(self.job, self.analysis, self.cues, self.text_weights, copies)


def read(job: Job) -> Reading:
    """Where one thread runs both stages of a job, the second finds it already read."""
    reading: Reading | None = getattr(_last, "reading", None)
    if reading is None or reading.job is not job:
        reading = _last.reading = _read(job)
    return reading


def forget() -> None:
    _last.reading = None


def _sample(job: Job) -> tuple[list[Excerpt], np.ndarray]:
    """The excerpts to read, and their weights. A large theme's label and quotes settle long before all are read."""
    excerpts, weights = job.excerpts, np.array([excerpt.weight for excerpt in job.excerpts], np.float64)
    whole = job.query is not None or job.settings.method != "whisk"  # the papers' methods rank every sentence
    if whole or len(excerpts) <= _ENOUGH_EXCERPTS:
        return excerpts, weights
    sizes = np.array([len(excerpt.source.text) for excerpt in excerpts])
    room = _ENOUGH_CHARACTERS * max(1, job.settings.quotes / 5, job.settings.words / 200)
    if sizes.sum() <= room:
        return excerpts, weights
    # A draw that depends on each text alone, so that quotes change little as texts arrive. It leans towards the centre.
    seqs = np.array([excerpt.seq + 1 for excerpt in excerpts], np.uint64)
    fits = np.maximum([excerpt.fit for excerpt in excerpts], 0.1)
    pull = np.sqrt(weights) * [excerpt.copies for excerpt in excerpts] * fits**2
    order = ((seqs * MIX >> np.uint64(40)) / pull).argsort(kind="stable")
    kept = np.sort(order[: max(int(sizes[order].cumsum().searchsorted(room)), _ENOUGH_EXCERPTS)])
    return [excerpts[index] for index in kept.tolist()], weights[kept] * (weights.sum() / weights[kept].sum())


def _read(job: Job) -> Reading:
    excerpts, text_weights = _sample(job)
    texts = [excerpt.source.text for excerpt in excerpts]
    analysis = analyze(texts)
    codes, starts = code_points(texts)
    lengths = analysis.token_ends[1:] - analysis.token_ends[:-1]
    sentence = np.arange(len(lengths)).repeat(lengths)
    text = analysis.sentence_text[sentence].astype(np.intp)
    token_cues = cues.token_cues(analysis, text)
    _mark_greetings(analysis, sentence, token_cues)
    stem_keys = word_keys(analysis.stems)

    sums = np.zeros(len(sentence) + 1, np.uint64)
    stem_keys[analysis.stem].cumsum(out=sums[1:])
    sums = sums[analysis.token_ends]
    wordings, originals = number(sums[1:] - sums[:-1])
    repeats = np.where(lengths >= BOILERPLATE_TOKENS, np.bincount(wordings)[wordings], 1)
    sizes = np.maximum(np.bincount(text, minlength=len(texts)) / _USUAL_TOKENS, 1)
    say = text_weights / sizes**0.25
    origin = starts[text]
    start, end = origin + analysis.token_start, origin + analysis.token_end
    roles = parse(analysis, codes, start, end, token_cues)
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
        roles=roles,
        content=token_cues & cues.CONTENT > 0,
        start=start,
        end=end,
    )


def _mark_greetings(analysis: Analysis, sentence: np.ndarray, token_cues: np.ndarray) -> None:
    """Spread the cue from the "Dear" that starts a letter over the name that follows, and clear it elsewhere."""
    marked = (token_cues & cues.GREETING).nonzero()[0]
    for token in marked.tolist()[::-1]:
        token_cues[token] &= ~cues.GREETING
        own = sentence.item(token)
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
