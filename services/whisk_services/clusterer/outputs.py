"""What an input did, as records for the other services and for the public assignments topic."""

from collections.abc import Iterator

import msgspec
import numpy as np
from msgspec.structs import replace

from whisk_core.cluster.clusterer import Clusterer, Outcome
from whisk_schemas.inputs import Drop, Remove, Steer, Tick
from whisk_schemas.published import Placement, Placements
from whisk_schemas.stages import Prepared
from whisk_schemas.transport import Change
from whisk_services.kafka.topics import MAX_VALUE_BYTES

_TEXTS_A_RECORD = 10_000


def change_of(record: Prepared | Remove | Drop | Steer | Tick, outcome: Outcome, clusterer: Clusterer) -> Change:
    change = Change(outcome.stream, np.empty(0, np.int64), [], [], outcome.removed, {})
    change.assignments = outcome.assignments
    if outcome.themes:
        judged = [replace(theme, sample={}) for theme in outcome.themes.themes if theme.rejected]
        change.tick = replace(outcome.themes, themes=judged, unthemed=None, merged={})
    change.erased = bool(len(outcome.removed)) and not isinstance(record, Tick)
    if isinstance(record, Prepared) and outcome.receipt:
        seqs, texts = outcome.receipt.seqs, record.batch.texts
        admitted = np.flatnonzero(seqs >= 0)
        change.seqs = seqs[admitted]
        change.texts = texts if len(admitted) == len(texts) else [texts[place] for place in admitted.tolist()]
        change.ids = clusterer.ids(outcome.stream, change.seqs)
        change.renamed = outcome.receipt.renamed
    return change


def placements_of(change: Change, clusterer: Clusterer) -> Iterator[bytes]:
    whole = Placements(change.stream, renamed=change.renamed, dropped=bool(change.tick and change.tick.dropped))
    if not whole.dropped:
        whole.removed = change.removed.tolist()
    if whole.removed or whole.renamed or whole.dropped:
        yield from fitted(whole)
    for start in range(0, len(change.assignments.seqs) if change.assignments else 0, _TEXTS_A_RECORD):
        assert change.assignments
        part = slice(start, start + _TEXTS_A_RECORD)
        seqs = change.assignments.seqs[part]
        themes = [theme if theme >= 0 else None for theme in change.assignments.themes[part].tolist()]
        texts = list(map(Placement, seqs.tolist(), clusterer.ids(change.stream, seqs), themes))
        yield from fitted(Placements(change.stream, texts))


def fitted(placements: Placements) -> Iterator[bytes]:
    content = msgspec.json.encode(placements)
    if len(content) <= MAX_VALUE_BYTES:
        yield content
        return
    texts, removed, renamed = placements.texts, placements.removed, list(placements.renamed.items())
    for half in (0, 1):
        parts = {"texts": texts[half::2], "removed": removed[half::2], "renamed": dict(renamed[half::2])}
        yield from fitted(replace(placements, **parts))
