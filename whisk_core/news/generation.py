"""Generated sentences: a neural summary of each of a theme's most central texts, one text at a time."""

import re
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from whisk_core.news.sentences import Sample
from whisk_core.news.t5 import load_model
from whisk_core.news.terms import unit_rows
from whisk_core.quotes.spans import quote_of
from whisk_core.text.table import unit
from whisk_schemas.settings import Settings
from whisk_schemas.stages import Candidate

DEFAULT_GENERATOR = "google-t5/t5-small"
TOKENS_IN, TOKENS_OUT, BEAMS = 400, 120, 4
_CHARACTERS_IN = 16 * TOKENS_IN
_SENTENCE_END = re.compile(r"(?<= [.!?]) |(?<=\w{4}[.!?]) ")  # T5 writes in lower case, and spaces its full stops


def generator_of(settings: Settings) -> str:
    return settings.rank_options.generator or DEFAULT_GENERATOR


def generated_candidates(sample: Sample, texts: int) -> list[Candidate]:
    """Sentences written for the `texts` most central texts. Each one's span is the text that it was written from."""
    job = sample.job
    name = generator_of(job.settings)
    candidates = []
    excerpts = [job.excerpts[index] for index in _central_texts(sample)[:texts]]
    started = [_start(excerpt.source.text[:_CHARACTERS_IN], name) for excerpt in excerpts]
    for excerpt, finish in zip(excerpts, started, strict=True):
        source = quote_of(excerpt, 0, len(excerpt.source.text), job.theme)
        notes = {"generated": name, "sources": [source.id]}
        for sentence in finish():
            candidates.append(Candidate(replace(source, text=sentence, verbatim=False, notes=notes), excerpt.seq, 0))
    return candidates


def _central_texts(sample: Sample) -> np.ndarray:
    sentences = sample.sentences
    counts = sentences.terms.count(sentences.terms.analysis.sentence_text, len(sample.job.excerpts))
    closeness = unit_rows(counts, sentences.background.idf) @ unit(sentences.weights @ sentences.vectors)
    speaking = np.unique(sentences.document)  # a copy has no sentence of its own
    return speaking[np.argsort(-closeness[speaking], kind="stable")]


@lru_cache(maxsize=4096)  # a live theme's central texts seldom change
def _start(text: str, name: str) -> Callable[[], list[str]]:
    """Hand a text to the model's own threads. The function returned waits for the sentences."""
    model = load_model(name)
    ids = list(model.tokenizer.encode(f"summarize: {text}", add_special_tokens=False, encode_special_tokens=True).ids)
    tokens = [model.tokenizer.id_to_token(each) for each in ids[: TOKENS_IN - 1]] + ["</s>"]
    if tokens.count("<unk>") > len(tokens) / 10:  # a script that the model cannot read
        return list
    limit = min(TOKENS_OUT, len(tokens) + 10)
    (pending,) = model.translator.translate_batch(
        [tokens],
        beam_size=BEAMS,
        max_decoding_length=limit,
        no_repeat_ngram_size=3,
        disable_unk=True,
        asynchronous=True,
    )

    def finish() -> list[str]:
        written = pending.result().hypotheses[0]
        summary = model.tokenizer.decode([model.tokenizer.token_to_id(token) for token in written])
        sentences = [each.replace(" .", ".").strip() for each in _SENTENCE_END.split(summary)]
        if len(written) >= limit and len(sentences) > 1:  # cut off in the middle
            sentences.pop()
        return [each[0].upper() + each[1:] for each in sentences if any(map(str.isalnum, each))]

    return finish
