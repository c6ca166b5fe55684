"""The fast forms of the papers' algorithms, against slow and literal ones."""

from itertools import pairwise, permutations, product

import numpy as np
import pytest
from scipy.linalg import qr
from scipy.sparse import csr_array
from scipy.stats import chi2_contingency

from whisk_core.methods import lexrank
from whisk_core.methods.hmm import decode
from whisk_core.news.background import log_likelihood_ratios
from whisk_core.news.centrality import walk
from whisk_core.news.choosing import pivoted_qr
from whisk_core.news.ordering import best_path
from whisk_core.news.terms import unit_rows

pytestmark = pytest.mark.parametrize("seed", range(3))


def random_vectors(seed, rows=12):
    counts = np.random.default_rng(seed).poisson(0.25, (rows, 30)).astype(float)
    return unit_rows(csr_array(counts), np.ones(30))


def cosines_of(vectors):
    cosines = (vectors @ vectors.T).toarray()
    np.fill_diagonal(cosines, 0)
    return cosines


def test_power_method_solves_lexranks_equation(seed):
    links = cosines_of(random_vectors(seed))
    relevance = np.random.default_rng(seed).random(len(links))
    expected = np.linalg.solve(
        np.eye(len(links)) - 0.05 * links / links.sum(axis=0), 0.95 * relevance / relevance.sum()
    )
    assert walk(links, np.ones(len(links)), relevance, 0.95) == pytest.approx(expected, abs=1e-5)


def test_a_weighted_sentence_ranks_as_its_copies_would(seed):
    links, sizes = cosines_of(random_vectors(seed)), np.random.default_rng(seed).integers(1, 4, 12)
    copies = np.repeat(np.arange(12), sizes)
    weighted = walk(links, sizes.astype(float), np.ones(12), 0.15)
    ones = np.ones(len(copies))
    assert weighted[copies] == pytest.approx(walk(links[np.ix_(copies, copies)], ones, ones, 0.15), abs=1e-4)


def test_lexrank_prunes_small_graphs_and_never_builds_large_ones(seed, monkeypatch):
    vectors, scores = random_vectors(seed), np.arange(12.0)
    cosines = cosines_of(vectors)
    assert lexrank._links(vectors) @ scores == pytest.approx(np.where(cosines < 0.1, 0, cosines) @ scores)
    monkeypatch.setattr(lexrank, "MAX_PRUNED", 5)
    assert lexrank._links(vectors) @ scores == pytest.approx(cosines @ scores)


def test_pivots_are_those_of_qr(seed):
    vectors, scores = random_vectors(seed).toarray(), np.random.default_rng(seed).random(12)
    expected = qr(vectors.T * scores, pivoting=True)[2]
    update, pivots = pivoted_qr(np.arange(12), scores, vectors @ vectors.T), []
    for _ in range(8):
        pivots.append(scores.argmax())
        scores = update(pivots[-1])
    assert pivots == expected[:8].tolist()


def test_decoding_matches_trying_every_path(seed):
    chance = np.random.default_rng(seed)
    emissions, transitions = chance.random((7, 2)), chance.dirichlet([1, 1], 2)
    starts = np.array([1, 0, 0, 0, 1, 0, 0], bool)
    paths = np.array(list(product((0, 1), repeat=7)))
    steps = np.where(starts[1:], 1, transitions[paths[:, :-1], paths[:, 1:]])
    likelihoods = emissions[np.arange(7), paths].prod(axis=1) * steps.prod(axis=1)
    tags, chances = decode(emissions, transitions, starts)
    assert tags.tolist() == paths[likelihoods.argmax()].tolist()
    assert chances == pytest.approx(likelihoods @ paths / likelihoods.sum())


def test_best_path_matches_trying_every_order(seed):
    gains = np.random.default_rng(seed).random((7, 7))
    orders = sorted(permutations(range(7)), key=lambda order: -sum(gains[step] for step in pairwise(order)))
    assert tuple(best_path(gains, np.arange(7))) == orders[0]
    assert tuple(best_path(gains, np.array([3]))) == next(order for order in orders if order[0] == 3)
    assert sorted(best_path(np.random.default_rng(seed).random((200, 200)), np.arange(200))) == list(range(200))


def test_log_likelihood_ratio_is_the_g_test(seed):
    here, there = np.random.default_rng(seed).integers(5, 50, 2)
    table = [[here, 100 - here], [there, 5000 - there]]
    expected = chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
    assert log_likelihood_ratios(np.array([here]), 100, np.array([there]), 5000) == pytest.approx([expected])
    assert log_likelihood_ratios(np.array([there]), 5000, np.array([here]), 100) == pytest.approx([-expected])
