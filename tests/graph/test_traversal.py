"""The compiled search and alignment against the literal ones."""

import json
import random
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from tests.graph import oracle
from whisk_core.graph import build_graph, find_paths
from whisk_core.graph.alignment import similarities
from whisk_core.thesis.model import Corpus

KINDS = ("pri", "sentence", "numeric")
HEARINGS = Path(__file__).parents[3] / "shared/data/hearings/texts.jsonl"


def graph_of(sentences, size):
    nodes = np.array([word for sentence in sentences for word in sentence], np.int32)
    return build_graph(nodes, np.cumsum([0, *map(len, sentences)]), size)


def random_case(seed):
    rng = random.Random(seed)
    size = rng.randint(1, 12)
    shares = [1 / rank for rank in range(1, size + 1)]
    sentences = [rng.choices(range(size), shares, k=rng.randint(0, 9)) for _ in range(rng.randint(0, 20))]
    return rng, sentences, graph_of(sentences, size), np.array([rng.uniform(0.1, 5) for _ in range(size)])


@pytest.mark.parametrize("kind", KINDS)
def test_paths_and_scores_equal_the_oracles_on_any_number_of_threads(kind):
    compared = 0
    for seed in range(120):
        rng, sentences, graph, weights = random_case(seed)
        gap, least, restrict = rng.randint(1, 4), rng.choice([1, 2, 2.5, 4]), rng.random() < 0.3
        rules = {"max_length": rng.randint(2, 4), "distinct": rng.random() < 0.6, "weigh_first_pair": seed % 4 > 0}
        expected = oracle.redundant_sequences(oracle.Graph(sentences, kind, gap), weights, least, restrict, **rules)
        if restrict:
            rules |= {"starts": graph.start_nodes(), "ends": graph.end_nodes()}
        rules |= {"kind": kind, "max_gap": gap, "min_redundancy": least}
        one, several = (find_paths(graph, weights, threads=threads, **rules) for threads in (1, 2 + seed % 4))
        assert one.complete
        assert oracle.same_paths(oracle.listed(one), expected), seed
        assert list(oracle.listed(several).items()) == list(oracle.listed(one).items())
        compared += len(expected)
    assert compared > 1000


@pytest.mark.parametrize("kind", KINDS)
def test_a_search_from_the_query_finds_what_filtering_all_paths_would(kind):
    for seed in range(100):
        rng, _, graph, weights = random_case(seed)
        query = rng.sample(range(graph.size), rng.randint(0, min(2, graph.size)))
        rules = {"kind": kind, "min_redundancy": 2, "max_length": 4, "distinct": seed % 2 == 0}
        everything = oracle.listed(find_paths(graph, weights, **rules))
        expected = {path: found for path, found in everything.items() if set(path) & set(query)}
        assert oracle.listed(find_paths(graph, weights, query=query, **rules)) == expected


def test_a_search_from_the_query_leaves_the_rest_of_the_graph_alone():
    graph = graph_of([[0, 1, 2]] * 3 + [list(range(3, 20))] * 3, 20)
    paths = find_paths(graph, np.ones(20), query=[1])
    assert set(oracle.listed(paths)) == {(0, 1), (0, 1, 2), (1, 2)}
    assert set(paths.last_nodes) == {0, 1, 2}


@pytest.mark.parametrize("max_similarity", [None, 0, 0.3, 0.5, 0.8])
def test_the_best_paths_are_those_of_algorithm_6(max_similarity):
    for seed in range(60):
        _, _, graph, weights = random_case(seed)
        paths = find_paths(graph, weights.round(), min_redundancy=2, max_length=5, distinct=seed % 2 == 0)
        scores = {path: score for path, (_, score) in oracle.listed(paths).items()}
        best = [tuple(paths.nodes(row)) for row in paths.best(6, max_similarity)]
        assert best == oracle.top_sequences(scores, 6, max_similarity)


@pytest.mark.skipif(not HEARINGS.exists(), reason="needs the public data sets")
@pytest.mark.parametrize("kind", KINDS)
def test_a_real_hearing_gives_the_oracles_paths(kind):
    texts = [json.loads(line)["text"] for line in HEARINGS.read_text().split("\n")[:150]]
    (cluster,) = Corpus(texts, {"grouping": "none", "graph": kind}).clusters
    cluster.summarize()
    built = cluster.graphs[kind]
    weights, least = built.by_node(built.tfidf), 4 if kind == "numeric" else 3
    expected = oracle.redundant_sequences(oracle.Graph(oracle.sentences_of(built.graph), kind), weights, least)
    assert len(expected) > 50
    for threads in (1, 3):
        paths = find_paths(built.graph, weights, kind=kind, min_redundancy=least, threads=threads)
        assert oracle.same_paths(oracle.listed(paths), expected)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("distinct", [True, False])
def test_repetitive_input_narrows_the_search_and_keeps_the_repeated_sentence(kind, distinct):
    """Every order of 20 words is a path here: far more than could be listed."""
    rng = random.Random(1)
    sentences = [rng.sample(range(20), 20) for _ in range(300)] + [list(range(20))] * 100
    graph = graph_of(sentences, 20)
    rules = {"kind": kind, "distinct": distinct, "min_redundancy": 2, "effort": 500}
    paths = find_paths(graph, np.ones(20), threads=1, **rules)
    assert not paths.complete
    assert len(paths) < 16 * len(graph.nodes)
    assert oracle.listed(paths) == oracle.listed(find_paths(graph, np.ones(20), threads=3, **rules))
    best = paths.nodes(paths.best(1)[0])
    assert len(best) >= 15
    if kind != "sentence":  # which ignores order
        assert sum(after == before + 1 for before, after in pairwise(best)) >= 14
    literal = oracle.Graph(sentences, kind)
    assert paths.scores[paths.best(1)[0]] == pytest.approx(literal.score(best, [1] * 20))


def test_left_out_tokens_close_up_and_sentences_keep_their_numbers():
    graph = build_graph(np.array([0, 9, 1, 9, 0, 1]), np.array([0, 3, 4, 6]), 10, keep=np.array([1, 0, 1, 0, 1, 1]) > 0)
    assert oracle.sentences_of(graph) == [[0, 1], [], [0, 1]]
    assert (graph.sources.tolist(), graph.targets.tolist(), graph.edge_weights.tolist()) == ([0], [1], [2])


@pytest.mark.parametrize("threads", [1, 3])
def test_alignment_equals_the_oracles(threads):
    rng = random.Random(threads)
    phrases, sentences = (
        ["".join(rng.choices("abc é\0字👍", k=rng.randint(0, longest))) for _ in range(count)]
        for count, longest in ((5, 12), (300, 40))
    )
    expected = [[oracle.local_alignment(phrase, sentence) for sentence in sentences] for phrase in phrases]
    assert similarities(phrases, sentences, threads).tolist() == expected


def test_alignment_of_very_long_strings_does_not_overflow():
    assert similarities(["ab" * 20_000], ["ab" * 30_000]).tolist() == [[1.0]]
