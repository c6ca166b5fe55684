import random
import sys
import tracemalloc

import pytest

from whisk_core import Whisk, summarize
from whisk_core.methods import get_method
from whisk_core.news.ordering import ORDERS
from whisk_core.news.sentences import sample_of, whole_job
from whisk_core.quoting import extract, traverse
from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Text
from whisk_schemas.settings import make_settings
from whisk_schemas.stages import Traversal

RANKERS = ["lexrank", "centroid", "classy", "hmm", "tfidf", "lda", "nodapl"]
BRIDGE = [
    "My neighbour grows purple cabbages beside her shed.",
    "The old bridge needs repairs before winter floods.",
    "Winter floods damaged the bridge supports again.",
    "Urgent repairs would keep the bridge open for lorries.",
    "Lorries crack the bridge deck every winter.",
    "The cinema sells stale popcorn to its visitors.",
]


def ranked(method, texts, **settings):
    texts = [Text(text) if isinstance(text, str) else text for text in texts]
    found = get_method(method).extract(Traversal(whole_job(texts, make_settings(method=method, **settings)), []))
    return [candidate.quote.text for candidate in getattr(found, "candidates", found)]


def all_quotes(summary):
    return summary.summary + summary.unthemed + [quote for theme in summary.themes for quote in theme.quotes]


@pytest.mark.parametrize("method", ["lead", *RANKERS])
def test_quotes_are_verbatim_from_their_own_theme_and_within_budget(method, comments):
    model = Whisk(method=method, words=40, themes=2).add(comments[:25]).add(comments[25:])
    summary, themes, texts = model.summary(), model.assignments(), {row["id"]: row["text"] for row in comments}
    assert 25 < sum(len(quote.text.split()) for quote in summary.summary) <= 40
    assert all(theme.quotes for theme in summary.themes)
    for quote in all_quotes(summary):
        assert quote.text == texts[quote.id][quote.start : quote.end]
        assert quote.theme == themes[quote.id]
    assert Whisk.from_bytes(model.to_bytes()).summary() == summary


@pytest.mark.parametrize("method", ["lead", *RANKERS])
@pytest.mark.parametrize(
    "texts",
    [
        [],
        [""],
        ["👍"],
        ["it is"],
        ["http://example.org"],
        ["By Staff Writer"],
        ["Fix the bridge."] * 30,
        ["公交车总是晚点。"],
    ],
)
def test_tiny_and_odd_inputs(method, texts):
    summary = summarize(texts, method=method, order="experts", entities=True, shorten=True)
    assert summary.counts.received == len(texts)
    if texts and texts[0].endswith((".", "。")):
        assert [quote.text for quote in summary.summary] == texts[:1]


@pytest.mark.parametrize("method", RANKERS)
def test_the_common_subject_comes_first_unless_a_topic_is_set(method):
    assert "bridge" in ranked(method, BRIDGE)[0]
    assert ranked(method, BRIDGE, topic_title="Cinemas", topic_narrative="Is the popcorn stale?")[0] == BRIDGE[-1]
    assert ranked(method, [Text(text, meta={"topic_title": "purple cabbage shed"}) for text in BRIDGE])[0] == BRIDGE[0]


@pytest.mark.parametrize("method", RANKERS)
def test_a_query_is_answered(method, comments):
    answer = summarize(comments, method=method, query="library catalogue", words=10).summary
    assert "catalogue" in answer[0].text


@pytest.mark.parametrize("method", RANKERS)
def test_near_copies_and_datelines_are_not_quoted(method):
    texts = [f"MILLBROOK (AP) -- {BRIDGE[1]}", BRIDGE[1].replace("needs", "still needs"), *BRIDGE[2:]]
    quotes = ranked(method, texts)
    assert sum("old bridge" in quote for quote in quotes) == 1
    assert ranked(method, texts[:1]) == [BRIDGE[1]]


def test_every_sentence_of_a_large_theme_is_ranked():
    texts = [
        f"Shelf {number} holds maps. Drawer {number} holds pens and blue ink for visitors." for number in range(500)
    ]
    sample = sample_of(whole_job([Text(text) for text in texts], make_settings(method="lexrank")))
    assert " ".join(sample.candidate(row).quote.text for row in range(len(sample.sentences))) == " ".join(texts)


def test_lead_takes_the_first_sentences():
    assert [quote.text for quote in summarize(BRIDGE, method="lead", words=16).summary] == BRIDGE[:2]


def test_tfidf_favours_the_title_and_early_sentences():
    pair = ["The ferry has new seats and lamps.", "The tram has new doors and bells."]
    for first, second in (pair, pair[::-1]):
        assert ranked("tfidf", [f"{first} {second}"])[0] == first
    for text in pair:
        assert ranked("tfidf", [Text(each, meta={"title": text}) for each in pair])[0] == text


def test_lda_finds_the_topics_and_gives_each_a_paragraph(comments):
    model = Whisk(method="lda", themes=2, words=60).add(comments)
    assert len({(row["kind"], model.assignments()[row["id"]]) for row in comments}) == 2
    themes = [quote.theme for quote in model.summary().summary]
    assert len(set(themes)) == 2
    assert themes == sorted(themes, key=themes.index)


def test_lemmas_join_forms_that_stems_do_not():
    texts = [Text("The mice ran. A mouse runs.")]
    stems, lemmas = (sample_of(whole_job(texts, make_settings(lemmas=each))).sentences for each in (False, True))
    assert (len(stems.counts.nonzero()[1]), len(set(stems.counts.nonzero()[1]))) == (4, 4)
    assert {lemmas.terms.names[term] for term in lemmas.counts.indices} == {"mouse", "run"}


def test_a_missing_extra_is_named_before_any_text_is_read(monkeypatch):
    monkeypatch.setitem(sys.modules, "simplemma", None)
    with pytest.raises(WhiskError, match=r"\.\[lemmas\]"):
        Whisk(method="lexrank", lemmas=True)


@pytest.mark.parametrize("method", ["whisk", "lead", "classy"])
def test_entities_rerank_any_method(method):
    named = ["Some swans nest beside Lake Orrin in spring.", "Anglers like the pike of Lake Orrin very much."]
    texts = [Text(text) for text in BRIDGE + named]
    plain, weighed = (
        extract(traverse(whole_job(texts, make_settings(method=method, entities=each, entity_weight=0.9))))
        for each in (False, True)
    )
    assert plain.candidates[0].quote.text not in named
    assert weighed.candidates[0].quote.text in named


@pytest.mark.parametrize("method", ["whisk", "lexrank"])
def test_orders_change_only_the_order(method, comments):
    plain = summarize(comments, method=method).summary
    for order in ORDERS:
        ordered = summarize(comments, method=method, order=order).summary
        assert sorted(quote.text for quote in ordered) == sorted(quote.text for quote in plain)
        if order == "chronological":
            assert ordered == sorted(plain, key=lambda quote: (quote.time, quote.start)) != plain


@pytest.mark.parametrize("method", ["whisk", "lexrank"])
def test_a_shortened_quote_is_never_called_verbatim(method):
    text = "The old bridge (built in 1902) needs repairs before winter."
    quotes = all_quotes(summarize([text] * 3, method=method, shorten=True))
    assert {(quote.text, quote.verbatim) for quote in quotes} == {
        ("The old bridge […] needs repairs before winter.", False)
    }


@pytest.mark.parametrize("method", ["lexrank", "classy"])
def test_no_table_of_all_pairs_is_made(method):
    chance, words = (
        random.Random(0),
        [f"{first}{second}" for first in BRIDGE[0].split() for second in BRIDGE[1].split()],
    )
    texts = ["bridge " + " ".join(chance.sample(words, 5)) for _ in range(20_000)]
    tracemalloc.start()
    try:
        assert ranked(method, texts)
        assert tracemalloc.get_traced_memory()[1] < len(texts) ** 2 / 2
    finally:
        tracemalloc.stop()
