"""Grouping, query words, matching, quote units and selection, each against a plain version or a worked case."""

import random
from collections import Counter
from math import ceil, log

import numpy as np
import pytest
from nltk import edit_distance
from sklearn.cluster import DBSCAN, AgglomerativeClustering
from sklearn.feature_extraction.text import TfidfVectorizer

from tests.graph import oracle
from tests.graph.samples import BUS, FLOOD, HEARING
from whisk_core.methods import NOISE
from whisk_core.thesis import grouping
from whisk_core.thesis.keywords import chi_squared
from whisk_core.thesis.matchers import match
from whisk_core.thesis.model import Cluster, Corpus
from whisk_core.thesis.units import Widener
from whisk_schemas.inputs import Text
from whisk_schemas.settings import make_settings
from whisk_schemas.stages import UNTHEMED, Excerpt


def babble(seed, count, words=40, longest=6):
    rng = random.Random(seed)
    vocabulary = [f"w{number}" for number in range(words)]
    shares = [rank**-0.7 for rank in range(1, words + 1)]
    return [" ".join(rng.choices(vocabulary, shares, k=rng.randint(1, longest))) for _ in range(count)]


def group(texts, method="thesis", **options):
    texts = [Text(text) if isinstance(text, str) else text for text in texts]
    return grouping.group(texts, make_settings(method=method, **options)).tolist()


def partition(labels):
    return sorted([place for place, each in enumerate(labels) if each == label] for label in set(labels))


def graph_of(texts, **options):
    (cluster,) = Corpus(texts, {"grouping": "none", **options}).clusters
    cluster.summarize()
    return next(iter(cluster.graphs.values()))


@pytest.mark.parametrize("seed", range(12))
def test_dbscan_on_the_thinned_links_equals_dbscan_on_all_distances(seed):
    texts, epsilon, least = babble(seed, 150), (0.13, 0.27, 0.41)[seed % 3], (1, 3, 5, 9)[seed % 4]
    expected = DBSCAN(epsilon, min_samples=least, metric="cosine").fit_predict(TfidfVectorizer().fit_transform(texts))
    assert group(texts, epsilon=epsilon, min_points=least) == np.where(expected < 0, NOISE, expected).tolist()


def test_single_link_equals_agglomerative_clustering():
    texts = babble(1, 120)
    linkage = AgglomerativeClustering(None, metric="cosine", linkage="single", distance_threshold=0.27)
    expected = linkage.fit_predict(TfidfVectorizer().fit_transform(texts).toarray())
    assert partition(group(texts, "spork", epsilon=0.27, min_points=1)) == partition(expected)


def test_past_the_limit_on_comparisons_form_letters_still_make_one_cluster_each(monkeypatch):
    monkeypatch.setattr(grouping, "MAX_COMPARISONS", 150_000)
    texts = [f"{letter} ref{letter[4]}{number}" for letter in (BUS[1], FLOOD[1]) for number in range(200)]
    assert group(texts, epsilon=0.8) == [0] * 200 + [1] * 200


def test_filler_is_unthemed_and_a_lone_text_is_noise():
    assert group(["Yes, it is.", "My cat is called Bo.", *["Keep the night bus."] * 5]) == [UNTHEMED, NOISE] + [0] * 5


@pytest.mark.parametrize("meta", [None, {"link_id": "t3_post"}])
def test_replies_follow_their_top_level_comment_and_not_the_post(meta):
    thread = [("post", None, "Ask the council"), ("a", "post", "Night bus"), ("b", "post", "Flood wall")]
    thread += [("a1", "a", "Flood wall"), ("a2", "a1", "Cats"), ("c", "post", "The night bus"), ("b1", "b", "Dogs")]
    thread += [("other", None, "Another post")] if meta else []
    labels = group([Text(text, id, parent=parent, meta=meta) for id, parent, text in thread], "spork", min_points=2)
    assert partition(labels[:7]) == [[0], [1, 3, 4, 5], [2, 6]]
    assert labels[0] == NOISE


def test_replies_in_a_loop_end():
    texts = [Text("Buses", "a", parent="b"), Text("Buses", "b", parent="a"), Text("Walls", "c", parent="c")]
    assert partition(group(texts, "spork", min_points=1)) == [[0, 1], [2]]


@pytest.mark.parametrize("seed", range(4))
def test_chi_squared_equals_its_formula(seed):
    texts = babble(seed, 60)
    sentences = [text.split() for text in texts]
    counts = Counter(word for words in sentences for word in words)
    frequent = [word for word, _ in counts.most_common(ceil(0.3 * len(counts)))]
    company = {word: sum(len(words) for words in sentences if word in words) for word in frequent}

    def measure(word):
        parts, met = [], [0]
        for other in set(frequent) - {word}:
            together = sum(word in words and other in words for words in sentences)
            expected = company[word] * company[other] / counts.total()
            parts.append((together - expected) ** 2 / expected)
            met += parts[-1:] if together else []
        return sum(parts) - max(met)

    terms = Corpus(texts).terms
    found = {name: score for name, score in zip(terms.names, chi_squared(terms), strict=True) if score > -np.inf}
    assert found == pytest.approx({word: measure(word) for word in frequent})


def test_lexrank_keywords_are_the_hubs_and_paths_hold_one():
    texts = [f"{before} ferry {after}" for before in ("late", "slow", "dear") for after in ("fares", "crews")] * 2
    (cluster,) = Corpus([*texts, *FLOOD], {"grouping": "none", "query_words": "lexrank", "query_count": 1}).clusters
    assert cluster.queries == ["ferry"]
    assert {"ferri" in quote.notes["path"] for quote in cluster.summarize(fallback=False, min_quote_words=1)} == {True}


PLAIN_MATCHERS = {
    "alignment": lambda a, b: oracle.local_alignment(" ".join(a), " ".join(b)),
    "jaccard": lambda a, b: len({*a} & {*b}) / len({*a, *b}),
    "dice": lambda a, b: 2 * len({*a} & {*b}) / (len({*a}) + len({*b})),
    "cosine": oracle.cosine,
    "edit": lambda a, b: 1 - edit_distance(a, b) / max(len(a), len(b)),
}


@pytest.mark.parametrize("matcher", PLAIN_MATCHERS)
@pytest.mark.parametrize("method", ["thesis", "spork"])
def test_each_matcher_equals_its_definition(matcher, method):
    texts = babble(3, 30, words=8)
    sentences = [text.split() for text in texts]
    found = match(graph_of(texts, method=method, matcher=matcher), sentences[:6], np.arange(2, 30))
    expected = [[PLAIN_MATCHERS[matcher](path, words) for words in sentences[2:]] for path in sentences[:6]]
    assert found == pytest.approx(np.array(expected))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["pri", "sentence", "numeric"])
def test_the_whole_thesis_equals_the_oracle_from_texts_to_scored_sentences(seed, kind):
    texts = babble(seed, 50, words=25, longest=9)
    sentences = [text.split() for text in texts]
    vectorizer = TfidfVectorizer().fit(texts)
    counts = Counter(word for words in sentences for word in words)
    tfidf = {word: counts[word] * vectorizer.idf_[column] for word, column in vectorizer.vocabulary_.items()}
    paths = oracle.redundant_sequences(oracle.Graph(sentences, kind), tfidf, 3)
    scores = {path: paths[path][1] for path in oracle.top_sequences({p: s for p, (_, s) in paths.items()}, 4, 0.6)}
    options = {"graph": kind, "top_paths": 4, "max_path_similarity": 0.6, "min_quote_words": 4, "ties": "longer"}
    (cluster,) = Corpus(texts, {"grouping": "none", "fallback": False, **options}).clusters
    found = {each.quote.text: each.score for each in cluster.candidates().candidates}
    assert found and found == pytest.approx(oracle.extract_sentences(sentences, scores, 4))
    assert list(found.values()) == sorted(found.values(), reverse=True)


@pytest.mark.parametrize(("count", "scale"), [(400, 1), (1000, log(1000) - 5), (3100, 3)])
def test_the_dynamic_threshold_is_for_the_numeric_graph_alone(count, scale):
    texts = babble(0, count, words=500, longest=2)
    assert graph_of(texts, graph="numeric").min_redundancy == pytest.approx(3 * scale)
    assert graph_of(texts, graph="numeric", dynamic_redundancy=False).min_redundancy == 3
    assert graph_of(texts, graph="pri").min_redundancy == 3


def test_round_robin_gives_a_small_cluster_its_turn_and_top_scores_does_not():
    trains = [
        f"Every {day} the early train platform is dangerously crowded." for day in ["Monday", "Friday", "day", "week"]
    ]
    corpus = Corpus([*BUS, *trains, *trains, *FLOOD], {"max_quotes": 2})
    corpus.clusters = [Cluster(corpus, corpus.texts[14:], 1), Cluster(corpus, corpus.texts[:14], 2)]
    assert [quote.theme for quote in corpus.summarize(selection="top-scores")] == [2, 2]
    assert [quote.theme for quote in corpus.summarize(selection="round-robin")] == [2, 1]


@pytest.mark.parametrize(
    ("unit", "limit", "expected"),
    [
        (None, None, "Ferry fares have doubled."),
        ("utterance", None, HEARING[2].text),
        ("utterance", 10, "Ferry fares have doubled."),
        ("turn", None, f"{HEARING[1].text} {HEARING[2].text} … {HEARING[4].text}"),
        ("turn", 20, f"{HEARING[2].text} … {HEARING[4].text}"),
        ("turn", 19, HEARING[2].text),
    ],
)
def test_a_quote_is_the_widest_unit_within_the_limit(unit, limit, expected):
    excerpts = [Excerpt(seq, text) for seq, text in enumerate(HEARING)]
    quote = Widener(excerpts, unit, limit).quote(excerpts[2], 0, 25, 1)
    assert quote.text == expected
    assert quote.verbatim == (quote.text == HEARING[2].text[quote.start : quote.end])
    if not quote.verbatim:
        texts = {text.id: text.text for text in HEARING}
        parts = [texts[part["id"]][part["start"] : part["end"]] for part in quote.notes["parts"]]
        assert " ".join(parts) == quote.text.replace("… ", "")
