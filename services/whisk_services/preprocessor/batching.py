"""Inputs gathered by stream into prepared batches."""

from collections.abc import Iterator
from typing import Any

from whisk_core.preprocess import preprocess
from whisk_schemas.inputs import MAX_ID_CHARACTERS, MAX_TEXT_CHARACTERS, Rejection, Texts
from whisk_schemas.settings import Settings
from whisk_schemas.transport import Batch
from whisk_services.metrics import STAGE_SECONDS, TEXTS_IN, TEXTS_OUT, TEXTS_REJECTED
from whisk_services.preprocessor.inputs import Input
from whisk_services.readers.limits import TOO_LONG

STAGE = "preprocessor"
BATCH_BYTES = 400_000  # of input, so that a batch with its arrays seldom needs parts
BATCH_MILLISECONDS = 5000  # a batch has one time of arrival

Run = list[tuple[Any, Any]]  # messages, with their inputs for one stream
Refusals = list[tuple[Any, Rejection]]


def batches(
    inputs: list[tuple[Any, Input]], source: str, settings: Settings
) -> Iterator[tuple[Batch, float, Refusals]]:
    """Each batch, with when its first message was written and what in its messages could not be used."""
    reached: dict[str, int] = {}
    for run in _runs(inputs):
        offsets, (message, first) = [message.offset for message, _ in run], run[0]
        if isinstance(first, Texts):
            batch, refusals = _prepared(run, source, offsets, settings)
        else:
            batch, refusals = Batch(first.stream, source, offsets, first), []
        batch.after, reached[batch.stream] = reached.get(batch.stream, -1), offsets[-1]
        yield batch, message.timestamp / 1000, refusals


def _runs(inputs: list[tuple[Any, Input]]) -> Iterator[Run]:
    """Each stream's inputs in order, with neighbouring texts together."""
    open_runs: dict[str, tuple[Run, int]] = {}
    for message, record in inputs:
        run, size = open_runs.get(record.stream, ([], 0))
        if run and (size + len(message.value) > BATCH_BYTES or not _joins(*run[0], message, record)):
            yield run
            run, size = [], 0
        run.append((message, record))
        open_runs[record.stream] = run, size + len(message.value)
    for run, _ in open_runs.values():
        yield run


def _joins(first_message: Any, first: Input, message: Any, record: Input) -> bool:
    return (
        isinstance(first, Texts)
        and isinstance(record, Texts)
        and first.replace == record.replace
        and abs(message.timestamp - first_message.timestamp) <= BATCH_MILLISECONDS
    )


def _prepared(run: Run, source: str, offsets: list[int], settings: Settings) -> tuple[Batch, Refusals]:
    message, last = run[-1]
    texts = [text for _, each in run for text in each.texts]
    refusals = [(message, rejection) for message, each in run for rejection in each.rejected]
    rejected = [rejection for _, rejection in refusals]
    original = Texts(last.stream, texts, rejected, last.replace, last.received or message.timestamp / 1000)
    with STAGE_SECONDS.labels(STAGE).time():
        prepared = preprocess(original, settings)
    TEXTS_IN.labels(STAGE).inc(len(texts) + len(rejected))
    TEXTS_OUT.labels(STAGE).inc(len(prepared.batch.texts))
    TEXTS_REJECTED.labels(STAGE).inc(len(prepared.batch.rejected))

    # The stage's other rejections are a filter's, and nothing is wrong with those texts.
    if too_long := [each for each in prepared.batch.rejected[len(rejected) :] if each.reason == TOO_LONG]:
        holders = (
            message
            for message, each in run
            for text in each.texts
            if len(text.text) > MAX_TEXT_CHARACTERS or len(text.id or "") > MAX_ID_CHARACTERS
        )
        refusals += zip(holders, too_long, strict=False)
    sizes = [(len(each.texts), len(each.rejected)) for _, each in run]
    changed = len(run) > 1 and prepared.batch != original  # A single message is never cut by a replay.
    return Batch(last.stream, source, offsets, prepared, sizes, original=original if changed else None), refusals
