"""The fast forms of things, each beside a plain one."""

import random
import subprocess
import sys

import graspologic_native
import numpy as np
import pytest

from tests.core.invented import add, mixture
from whisk_core.cluster import model
from whisk_core.cluster.communities import Graph
from whisk_core.cluster.nearest import nearest
from whisk_core.cluster.vectors import ascending
from whisk_core.engine import Engine
from whisk_core.preprocess import prepare
from whisk_core.text import lexicon
from whisk_core.text.characters import character_table
from whisk_core.text.scan import scan
from whisk_core.text.table import embed, unit, vector_table, vocabulary_of
from whisk_core.text.tokens import find_tokens
from whisk_core.text.words import room_for_words
from whisk_schemas import wire
from whisk_schemas.inputs import Text, Texts
from whisk_schemas.settings import Settings

PIECES = [
    *"aabclnstABw    '’..,:/@#&;<>+-_19!?\n\t\0中文的カか😀🏽🇬\u200dé\u0301",
    "www",
    "http://",
    "Sincerely,",
    "RT ",
]


def scribbles(seed, count=3000):
    chance = random.Random(seed)
    return ["".join(chance.choices(PIECES, k=chance.randrange(50))) for _ in range(count)]


def blobs(seed, count, spread):
    chance = np.random.default_rng(seed)
    centres = chance.normal(size=(12, 256))[chance.integers(12, size=count)]
    return unit(centres + spread * chance.normal(size=(count, 256))).astype(np.float32)


@pytest.mark.parametrize("seed", range(3))
def test_recognising_chunks_finds_the_tokens_that_reading_every_letter_does(seed):
    scanned = scan(scribbles(seed))
    tokens, words = np.empty((len(scanned.codes), 4), np.int32), room_for_words(len(scanned.codes))
    count = find_tokens(scanned.codes, 0, int(scanned.starts[-1]), character_table(), words, tokens, 0)
    assert count > 10_000
    assert np.array_equal(scanned.tokens, tokens[:count])
    assert np.array_equal(scanned.keys, words.keys[: words.size[0]])


def test_a_batch_is_the_same_whatever_came_before_it(monkeypatch):
    batches = [
        Texts("s", list(map(Text, scribbles(seed, size)))) for seed, size in enumerate([5, 900, 0, 40, 40, 3000])
    ]
    monkeypatch.setattr(lexicon, "_idle", [])
    expected = [(lexicon._idle.clear(), wire.encode(prepare(batch)))[1] for batch in batches]
    for room in (20, 2000, 100_000):  # so that it overflows, fills up, and keeps everything
        monkeypatch.setattr(lexicon, "_USUAL_ROOM", room)
        lexicon._idle.clear()
        assert [wire.encode(prepare(batch)) for batch in batches * 2] == expected * 2


def test_sums_in_whole_numbers_are_close_to_the_exact_ones():
    scanned, table = scan(["The unpronounceable Llanfairpwll bus 42 is late 😀"]), vector_table()
    vocabulary, words = vocabulary_of(scanned), np.arange(1, len(scanned.keys), dtype=np.int32)
    found = embed(vocabulary, words, np.arange(len(words) + 1, dtype=np.int32), np.ones(len(words) + 1))
    for word, vector in zip(words, found, strict=True):
        rows = vocabulary.rows[vocabulary.row_ends[word] : vocabulary.row_ends[word + 1]]
        exact = table.scales[rows] @ table.rows[rows]
        assert np.linalg.norm(vector - exact) < 0.05 * np.linalg.norm(exact)


@pytest.mark.parametrize("count", [2, 13, 700])
def test_the_shortlist_finds_a_twin_and_never_the_point_itself(count):
    points = blobs(0, count, 3)
    twins = unit(points + 0.02 * np.random.default_rng(1).normal(size=points.shape).astype(np.float32))
    found, similarities = nearest(twins, points)
    assert found.tolist() == list(range(count))
    assert similarities == pytest.approx((twins * points).sum(axis=1), abs=0.01)
    both = np.concatenate([points, twins])
    assert nearest(both, both)[0].tolist() == [*range(count, 2 * count), *range(count)]


def test_ascending_is_a_stable_argsort():
    values = np.random.default_rng(0).integers(-50, 50, 2000).astype(np.float32) / 7
    assert np.array_equal(ascending(values), np.argsort(values, kind="stable"))


@pytest.mark.parametrize("resolution", [0.4, 1.0, 6.0])
@pytest.mark.parametrize("start", [None, "together", "at random"])
def test_leiden_reaches_the_modularity_of_a_library(resolution, start):
    graph = Graph(blobs(2, 900, 2.5), np.ones(900, np.float32))
    ends, targets, weights, degrees = graph.links
    sources = np.repeat(np.arange(900), np.diff(ends))

    def modularity(labels):
        inside = weights[labels[sources] == labels[targets]].sum() / degrees.sum()
        return inside - resolution * ((np.bincount(labels, degrees) / degrees.sum()) ** 2).sum()

    theirs = graspologic_native.leiden_csr(
        ends, targets.astype(np.int32), weights, 900, resolution, iterations=3, seed=1
    )
    starts = {None: None, "together": np.zeros(900, int), "at random": np.random.default_rng(0).integers(5, size=900)}
    ours = graph.communities(resolution, starts[start], passes=3)
    assert modularity(ours) > modularity(np.array([theirs[1][node] for node in range(900)])) - 0.01 > 0.2


def test_the_number_of_threads_changes_nothing(monkeypatch):
    monkeypatch.setattr(model, "STEP", 128)
    monkeypatch.setattr(model, "STEP_PASSAGES", 512)
    summaries = []
    for threads in ("1", "4"):
        monkeypatch.setenv("WHISK_THREADS", threads)
        add(engine := Engine(Settings()), mixture(3000))
        summaries.append(engine.summary("s"))
    assert summaries[0] == summaries[1]
    assert summaries[0].themes


def test_a_changed_file_renews_the_kernels_and_tables_that_depend_on_it(tmp_path):
    (tmp_path / "outer.py").write_text(
        "from inner import NUMBER, number\nfrom whisk_core.jit import kernel\n"
        "from whisk_core.remembered import remembered\n"
        "@kernel\ndef doubled():\n    return 2 * number()\n@kernel\ndef halved():\n    return NUMBER / 2\n"
        "@remembered('inner')\ndef table():\n    print('built')\n    return [NUMBER]\n"
        "print(doubled(), halved(), table(), len(doubled.stats.cache_hits))\n"
    )

    def run(number=None):
        if number:
            code = f"from whisk_core.jit import kernel\nNUMBER = {number}\n@kernel\ndef number():\n    return NUMBER\n"
            (tmp_path / "inner.py").write_text(code)
        return subprocess.check_output([sys.executable, "-B", "-c", "import outer"], cwd=tmp_path, text=True)

    assert [run(1), run(), run(25)] == ["built\n2 0.5 [1] 0\n", "2 0.5 [1] 1\n", "built\n50 12.5 [25] 0\n"]
