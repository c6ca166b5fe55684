"""Seeded random runs: what must hold after any inputs."""

import random
from collections import Counter
from itertools import pairwise

import msgspec
import numpy as np
import pytest

from tests.core.invented import add, engine_with, mixture, store, themes_by_id
from whisk_core.cluster import copies, frequencies, model, points
from whisk_core.cluster.pieces import MAX_PIECE_BYTES
from whisk_core.engine import Engine
from whisk_core.kept import kept_texts
from whisk_core.preprocess import preprocess
from whisk_schemas import wire
from whisk_schemas.inputs import Remove, Text, Texts, Tick
from whisk_schemas.settings import make_settings
from whisk_schemas.stages import Prepared


@pytest.fixture
def small_model(monkeypatch):
    """Limits that a few thousand texts reach many times over."""
    monkeypatch.setattr(points, "MAX_POINTS", 300)
    monkeypatch.setattr(model, "STEP", 128)
    monkeypatch.setattr(model, "STEP_PASSAGES", 512)
    monkeypatch.setattr(model, "_FEWEST_IDS_TO_RENUMBER", 100)
    monkeypatch.setattr(frequencies, "MAX_WORDS", 600)


def script(seed):
    chance, texts = random.Random(seed), mixture(2500, seed)
    while texts:
        size = chance.choice([1, 7, 60, 400])
        yield Texts("s", texts[:size], replace=size == 7)
        texts = texts[size:]
        if chance.random() < 0.3:
            yield Remove("s", [str(chance.randrange(2500)) for _ in range(40)])
        if chance.random() < 0.5:
            yield Tick("s")
    yield Tick("s")


def recut(record, chance):
    if not isinstance(record, Texts):
        return [record]
    cuts = sorted({0, len(record.texts), *(chance.randrange(len(record.texts)) for _ in range(3))})
    return [msgspec.structs.replace(record, texts=record.texts[a:b]) for a, b in pairwise(cuts)]


@pytest.mark.parametrize(
    ("seed", "settings"), [(0, {}), (1, {"window": 900}), (2, {"method": "thesis", "window": 400})]
)
def test_batching_the_wire_and_restoring_change_nothing(small_model, seed, settings):
    settings, chance = make_settings(**settings), random.Random(seed)
    steady, troubled, pieces = Engine(settings), Engine(settings), {}
    for record in script(seed):
        expected = steady.apply(record)
        for part in recut(record, chance):
            if isinstance(part, Texts):
                part = wire.decode(wire.encode(preprocess(part, settings)), Prepared)
            outcome = troubled.apply(part)
            store(pieces, troubled)
            if chance.random() < 0.3:
                troubled = Engine(settings, pieces)
        if isinstance(record, Tick):
            assert outcome.events == expected.events
            assert wire.encode(outcome.assignments) == wire.encode(expected.assignments)
            assert troubled.summary("s") == steady.summary("s")
    assert steady.summary("s").themes
    assert max(map(len, pieces.values())) <= MAX_PIECE_BYTES


@pytest.mark.parametrize(("seed", "settings"), [(3, {}), (4, {"window": 700})])
def test_every_text_is_accounted_for_and_every_quote_is_its_own(small_model, seed, settings):
    engine, batches, mirror, sent, removed, version, retired = Engine(make_settings(**settings)), [], {}, 0, 0, 0, set()
    for record in script(seed):
        outcome = engine.apply(record)
        removed += len(outcome.removed)
        for seq in outcome.removed.tolist():
            mirror.pop(seq, None)
        if outcome.receipt:
            batches.append((outcome.receipt.seqs, record.texts))
            sent += len(record.texts)
        if outcome.themes is None:
            continue
        mirror.update(zip(outcome.assignments.seqs.tolist(), outcome.assignments.themes.tolist(), strict=True))
        summary = engine.summary("s")
        kept = list(kept_texts(engine.clusterer, engine.clusterer.assignments("s"), batches))
        counts, sources = summary.counts, {excerpt.source.id: excerpt.source.text for excerpt, _ in kept}
        assert mirror == {excerpt.seq: theme for excerpt, theme in kept}
        assert len(sources) == len(kept) == counts.themed + counts.unthemed + counts.empty
        assert counts.received == len(kept) + counts.redelivered
        assert counts.received == sent - removed
        assert +Counter({theme.id: theme.count for theme in summary.themes}) == Counter(
            t for t in mirror.values() if t >= 0
        )
        assert summary.version > version
        version = summary.version
        retired |= {event.theme for event in outcome.events if event.kind in ("merged", "faded")}
        for theme in summary.themes:
            assert theme.id not in retired
            assert theme.distinct <= theme.count == sum(theme.trend) <= theme.mentions
            assert theme.quotes
            for quote in theme.quotes:
                assert sources[quote.id][quote.start : quote.end] == quote.text
                assert themes_by_id(engine)[quote.id] == theme.id or len(sources[quote.id]) > 300


def test_the_model_is_bounded_and_only_the_ledger_grows(monkeypatch):
    monkeypatch.setattr(frequencies, "MAX_WORDS", 4096)
    engine, sizes = engine_with([]), []
    for round_ in range(6):
        filler = " ".join(f"w{{0}}{letter}" for letter in "abcdefghijklm")
        add(engine, [f"problem {filler.format(round_ * 20_000 + n)}" for n in range(20_000)])
        pieces = engine.changed_pieces()
        sizes.append(
            sum(len(piece or b"") for (_, key), piece in pieces.items() if key.startswith(("points", "words", "board")))
        )
    state = engine.clusterer._streams["s"].model
    assert state.slots.table.size <= points.MAX_POINTS
    assert state.samples.rows.size <= 6 * points.MAX_POINTS + 24
    assert state._copies._ring.size == copies.RECENT_SKETCHES
    assert sizes[-1] < 1.2 * sizes[1]


def test_a_window_keeps_stored_state_flat(small_model):
    engine, pieces, sizes = engine_with([], window=1000), {}, []
    for start in range(0, 12_000, 500):
        add(engine, [Text(text.text, time=start + i) for i, text in enumerate(mixture(500, start))])
        sizes.append(
            sum(len(piece) for (_, key), piece in store(pieces, engine).items() if not key.startswith("sketches"))
        )
    assert engine.summary("s").counts.received == 1001
    assert np.mean(sizes[-5:]) < 1.2 * np.mean(sizes[4:9])
