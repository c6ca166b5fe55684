"""The preprocess stage: a batch of texts in, arrays out. It knows nothing of any stream."""

import numpy as np
from msgspec.structs import replace

from whisk_core.text.characters import code_points, lengths_of
from whisk_core.text.lexicon import read_passages
from whisk_core.text.word_lists import PLACEHOLDERS
from whisk_schemas.inputs import MAX_ID_CHARACTERS, MAX_TEXT_CHARACTERS, Rejection, Texts
from whisk_schemas.settings import Settings
from whisk_schemas.stages import Prepared
from whisk_schemas.stamps import Stamps

_LONGEST_PLACEHOLDER = max(map(len, PLACEHOLDERS)) + 4


def preprocess(batch: Texts, settings: Settings) -> Prepared:
    if settings.rank_options.filter:
        from whisk_core.relevance import apply_filter

        batch = apply_filter(_within_limits(batch), settings)
    if settings.quote_options.by:
        from whisk_core.extensions import annotate

        batch = annotate(_within_limits(batch), settings)
    prepared = prepare(batch)
    if settings.encoder:
        from whisk_core.text.encoder import encode_passages

        prepared.vectors, prepared.encoder = encode_passages(prepared, settings.encoder), settings.encoder
    return prepared


def prepare(batch: Texts) -> Prepared:
    """The arrays of a batch, with no filter, extension or encoder."""
    words = [text.text for text in batch.texts]
    lengths, stamps = lengths_of(words), Stamps.of(batch.texts)
    large = lengths.max(initial=0) > MAX_TEXT_CHARACTERS or np.diff(stamps.ids.ends).max(initial=0) > MAX_ID_CHARACTERS
    if large and (within := _within_limits(batch)) is not batch:
        return prepare(within)
    for i in np.flatnonzero(lengths <= _LONGEST_PLACEHOLDER).tolist():
        if words[i].strip().lower() in PLACEHOLDERS:
            words[i], lengths[i] = "", 0
    found, vocabulary = read_passages(*code_points(words, lengths))
    prepared = Prepared(
        *(batch, found.content, found.fingerprint, found.sketch, found.passage_ends, found.spans, found.word_ends),
        *(found.words, vocabulary),
    )
    prepared.stamps = stamps
    return prepared


def _within_limits(batch: Texts) -> Texts:
    refused = [
        text for text in batch.texts if len(text.text) > MAX_TEXT_CHARACTERS or len(text.id or "") > MAX_ID_CHARACTERS
    ]
    if not refused:
        return batch
    limits = f"the limits are {MAX_TEXT_CHARACTERS:,} characters for a text and {MAX_ID_CHARACTERS:,} for an id"
    rejections = [Rejection("too long", f"text {(text.id or text.text)[:40]!r}: {limits}") for text in refused]
    dropped = set(map(id, refused))
    return replace(
        batch, texts=[text for text in batch.texts if id(text) not in dropped], rejected=batch.rejected + rejections
    )
