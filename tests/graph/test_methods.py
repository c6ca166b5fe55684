"""The three methods as users meet them."""

import random

import msgspec
import pytest

from tests.graph.samples import BUS, FLOOD, HEARING, ROOMS, needs_models
from whisk_core import Whisk, summarize
from whisk_core.quoting import extract, traverse
from whisk_core.tagging import tag_sentences
from whisk_core.thesis.model import Corpus
from whisk_core.thesis.recipes import Recipe, recipe_for
from whisk_schemas import wire
from whisk_schemas.errors import WhiskError
from whisk_schemas.graph_options import PRESET_METHODS, GraphOptions
from whisk_schemas.inputs import Text
from whisk_schemas.settings import make_settings

METHODS = ("thesis", "opinosis", "spork")
ODD = [
    "",
    "   ",
    "!!!",
    "👍🏽",
    "Yes.",
    "[deleted]",
    "图书馆不应该关闭。",
    "الحافلة 12 متأخرة دائما",
    'He said "no" -- twice…',
]
ODD += ["İstanbul’s ferry can’t wait.", "https://example.org/a", "x" * 9000, "the road floods and nobody comes " * 60]


def said(texts, **settings):
    return [quote.text for quote in summarize(texts, **settings).summary]


def sent(record):
    return wire.decode(wire.encode(record), type(record))


def check_quotes(summary, texts):
    for quote in [*summary.summary, *summary.unthemed, *(quote for theme in summary.themes for quote in theme.quotes)]:
        source = texts[int(quote.id) - 1][quote.start : quote.end]
        assert source and (quote.text == source or not quote.verbatim)


@pytest.mark.parametrize("method", METHODS)
def test_any_texts_under_any_options_give_true_quotes_within_the_limits(method):
    choices = {
        "graph": ["pri", "sentence", "numeric"],
        "grouping": ["dbscan", "single-link", "themes", "none"],
        "query_words": ["none", "chi-squared", "lexrank"],
        "matcher": ["alignment", "jaccard", "dice", "cosine", "edit"],
        "stop_list": ["general", "hearing", "forum", "none"],
        "quote_unit": ["sentence", "utterance", "turn"],
        "selection": ["top-scores", "round-robin"],
        "ties": ["typical", "longer"],
        "min_redundancy": [1, 2, 3],
        "min_points": [1, 2, 5],
        "max_quote_words": [5, 12],
        **{name: [True, False] for name in ("stem", "tag_pos", "distinct_nodes", "start_end_restrict", "fallback")},
    }
    quoted = 0
    for seed in range(80):
        rng = random.Random(seed)
        options = {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.5}
        texts = rng.choices(ODD + BUS + FLOOD + ROOMS if seed % 4 else ODD, k=rng.choice([1, 2, 5, 30]))
        summary = summarize(texts, method=method, words=40, **options)
        check_quotes(summary, texts)
        lengths = [len(quote.text.split()) for quote in summary.summary]
        assert sum(lengths) <= 40 and max(lengths, default=0) <= options.get("max_quote_words", 40)
        quoted += len(lengths)
    assert quoted > 80


@pytest.mark.parametrize("method", METHODS)
def test_one_short_comment_is_quoted_by_the_fallback_and_without_it_nothing_is(method):
    (quote,) = summarize(["Fix the bridge."], method=method).summary
    assert (quote.text, quote.notes) == ("Fix the bridge.", {"graph": "fallback"})
    assert said(["Fix the bridge."], method=method, fallback=False) == []
    assert said(["Fix the bridge."], method=method, min_quote_words=4) == []


def test_the_thesis_quotes_a_sentence_for_each_redundant_path_and_summarizes_noise():
    summary = summarize(BUS + FLOOD, method="thesis", fallback=False)
    assert [(theme.count, theme.noise) for theme in summary.themes] == [(10, True)]
    notes = [(quote.notes["path"], quote.notes["redundancy"]) for quote in summary.summary]
    assert notes == [("night bus servic", 6), ("flood wall", 4)]
    assert summary.summary[0].text in BUS and summary.summary[1].text in FLOOD


def test_ties_can_go_to_the_longer_sentence():
    assert said(BUS, method="thesis", ties="longer", max_quotes=1) == [BUS[1]]
    assert said(BUS, method="thesis", ties="longer", max_quotes=1, max_quote_words=12) in ([BUS[3]], [BUS[5]])


def test_stop_words_keep_a_path_from_being_found():
    (quote,) = summarize(BUS + FLOOD, method="thesis", fallback=False, stop_words=["Night", "bus"]).summary
    assert quote.notes["path"] == "flood wall"
    thanks = [f"Thank you, Madam Chair, for the {thing} that we were given." for thing in ("maps", "tea", "desks")]
    assert said(thanks, method="thesis", fallback=False)
    assert not said(thanks, method="thesis", fallback=False, stop_list="hearing")


@pytest.mark.parametrize("method", METHODS)
def test_a_query_is_answered_from_its_own_words(method):
    answers = said(BUS + FLOOD + ROOMS, query="flood walls", method=method)
    assert answers and all("flood wall" in answer.lower() for answer in answers)


@pytest.mark.parametrize("method", METHODS)
def test_the_stages_give_the_same_quotes_across_the_wire(method):
    (cluster,) = Corpus(BUS + FLOOD + ROOMS, {"method": method, "grouping": "none"}).clusters
    cluster.summarize()
    job = cluster.graphs["pri"].job
    traversal = traverse(sent(job))
    assert traversal.paths
    assert sent(extract(sent(traversal))) == extract(traverse(job))


def test_a_live_stream_is_clustered_over_its_window():
    live = Whisk(method="thesis", window="1h", min_points=3, epsilon=0.8)
    live.add([Text(text, time=1.7e9) for text in BUS])
    assert all(quote.text in BUS for quote in live.summary().summary)
    live.add([Text(text, time=1.7e9 + 7200) for text in FLOOD])
    summary = live.summary()
    assert summary.counts.received == len(FLOOD)
    assert summary.summary and all(quote.text in FLOOD for quote in summary.summary)


def test_opinosis_stitches_clauses_and_names_their_sources():
    (quote,) = summarize(ROOMS, method="opinosis", fallback=False).summary
    assert (quote.text, quote.verbatim) == ("The room was clean and quiet.", False)
    assert sorted(quote.notes["sources"]) == ["1", "2", "3", "4", "5"]
    plain = said(ROOMS, method="opinosis", fallback=False, stitch=False)
    assert plain == ["The room was clean.", "The room was quiet."]


def test_opinosis_scores_by_equation_2_2():
    (cluster,) = Corpus(["Great food."] * 3, {"method": "opinosis", "fallback": False}).clusters
    (candidate,) = cluster.candidates().candidates
    assert candidate.score == pytest.approx((3 + 1.584962500721156 * 3) / 3)  # great, food, full stop


@pytest.mark.parametrize(
    "pattern",
    [
        "The staff were not helpful {}.",
        "The staff weren't helpful {}.",
        "The staff were hardly helpful {}.",
        "I doubt it, and not one of the staff were helpful {}.",
        "The staff were rude, guests helpful {}.",
    ],
)
def test_opinosis_never_says_the_opposite_of_its_sources(pattern):
    texts = [pattern.format(end) for end in (", sadly", ", alas", ", again")] + ["The maps were helpful."]
    clauses = said(texts, method="opinosis", fallback=False)
    assert not {"The staff were helpful.", "Staff were helpful.", "One of the staff were helpful."} & set(clauses)


def test_opinosis_needs_a_valid_start_a_valid_end_and_a_pattern_of_tags():
    def clauses(texts, **options):
        return said(texts, method="opinosis", fallback=False, **options)

    late = ["We came in and to our surprise found lovely gardens.", "It was far, yet by the river are lovely gardens."]
    assert clauses(late) == ["Lovely gardens."]
    assert clauses(late, max_start_position=5) == []
    unfinished = ["Lovely gardens surround it on every side.", "Lovely gardens lie behind the old west wing."]
    assert clauses(unfinished) == []
    assert clauses(unfinished, start_end_restrict=False) == ["Lovely gardens."]
    assert clauses(["We took a taxi.", "Then we took a taxi."]) == []
    assert clauses(["We took a taxi.", "Then we took a taxi."], tag_pos=False) == ["We took a taxi."]


def spork_paths(texts, **options):
    options = {"method": "spork", "grouping": "none", "fallback": False, "min_quote_words": 1, **options}
    return [quote.notes["path"] for quote in Corpus(texts, options).summarize()]


@pytest.mark.parametrize(("votes", "winner"), [((50, 1), "phones"), ((-50, 2), "laptops")])
def test_spork_favours_upvoted_comments(votes, winner):
    claims = ["Cheap phones break quickly.", "Heavy laptops destroy batteries."]
    texts = [Text(claim, score=score) for claim, score in zip(claims, votes, strict=True) for _ in range(3)]
    assert winner in spork_paths(texts, query_words="none")[0]


def test_spork_paths_need_a_verb():
    texts = ["Big shiny red phones."] * 5
    assert spork_paths(texts) == []
    assert spork_paths(texts, tag_pos=False)


def test_spork_keeps_two_paths_for_each_query_word():
    endings = ("break quickly", "waste money", "destroy batteries", "lose signal")
    texts = [f"Phones {ending}." for ending in endings] * 2
    assert len(spork_paths(texts, query_count=1, min_redundancy=2, stop_words=" ".join(endings).split())) == 2
    assert len(spork_paths(texts, query_count=1, paths_per_query=3, stop_words=" ".join(endings).split())) == 3


def test_a_large_forums_own_common_words_are_stop_words():
    corpus = Corpus([f"technology topic{number % 50}" for number in range(1000)], {"method": "spork"})
    assert not any("technology" in cluster.tfidf_scores for cluster in corpus.clusters[:3])
    assert "technology" in Corpus(["technology topic"] * 9, {"method": "spork"}).clusters[0].tfidf_scores


def test_every_option_reaches_the_recipe():
    assert set(GraphOptions.__struct_fields__) == {"preset", *Recipe.__struct_fields__}


def test_options_override_a_preset_and_mistakes_are_refused():
    recipe = recipe_for(make_settings(preset="table-5.2", max_gap=9, stem=False))
    assert (recipe.min_redundancy, recipe.min_quote_words, recipe.max_gap, recipe.stem) == (5, 15, 9, False)
    with pytest.raises(WhiskError, match="is for the method thesis"):
        Whisk(method="spork", preset="table-5.2").add(BUS)
    with pytest.raises(WhiskError, match="greater than"):
        summarize(BUS, method="thesis", min_quote_words=9, max_quote_words=8)


@needs_models
@pytest.mark.parametrize("preset", PRESET_METHODS)
def test_presets_run_on_nltks_models(preset):
    texts = ODD + BUS + FLOOD + ROOMS
    summary = summarize(texts, preset=preset, tag_pos=True)
    check_quotes(summary, texts)
    assert summary.summary


@needs_models
def test_nltk_splits_and_tags_as_it_would_alone():
    corpus = Corpus(['Mr. Ash can’t "fly" home. Flies bite.'], {"preset": "chapter-4", "tag_pos": True})
    first, second = corpus.texts[0].tokenized_sentences
    assert [word.text for word in first.words] == ["mr.", "ash", "ca", "n’t", "fly", "home"]
    assert second.text == "Flies bite."
    assert tag_sentences([["We", "will", "face", "the", "face"]], "nltk") == [("PRP", "MD", "VB", "DT", "NN")]


def test_contractions_are_tagged_by_their_verbs():
    assert tag_sentences([["It's", "doesn’t", "we're", "Ann's", "I"]]) == [("VBZ", "VBZ", "VBP", "NNP", "PRP")]


def test_the_model_shows_each_level_and_passes_options_down():
    corpus = Corpus(HEARING, {"grouping": "none", "tag_pos": True}, {"bill": "AB 1"})
    text = corpus.texts[2]
    assert [word.text for word in text.tokenized_sentences[0].words] == ["ferry", "fares", "have", "doubled"]
    processed = text.processed_sentences[0]
    assert [word.text for word in processed.words] == ["ferri", "fare", "doubl"]
    assert processed.words[1].metadata == {"pos": "NNS"}
    text.options["language"] = "en"
    assert (processed.words[0].options["language"], processed.words[0].options["grouping"]) == ("en", "none")
    assert corpus.clusters[0].tfidf_scores["ferri"] == pytest.approx(2 * corpus.idf_scores["ferri"])
    assert (corpus.metadata, text.metadata) == ({"bill": "AB 1"}, {"position": 120.0})


def test_an_extension_can_weigh_annotate_and_ask():
    def paths(change):
        corpus = Corpus(BUS + FLOOD, {"fallback": False})
        change(corpus)
        return [(quote.notes["path"], quote.meta) for quote in corpus.summarize()]

    def favour_floods(corpus):
        for text in corpus.texts[6:]:
            text.options["weight"], text.metadata["urgent"] = 9, True

    def drop_night(corpus):
        for word in (word for text in corpus.texts for each in text.processed_sentences for word in each.words):
            if word.text == "night":
                word.options["weight"] = 0

    assert paths(favour_floods)[0] == ("flood wall", {"urgent": True})
    assert paths(drop_night)[0] == ("bus servic", None)
    assert paths(lambda corpus: setattr(corpus.clusters[0], "queries", ["walls"])) == [("flood wall", None)]
    assert paths(lambda corpus: corpus.clusters[0].options.update(min_redundancy=5)) == [("night bus servic", None)]


def test_the_model_and_the_pipeline_agree():
    texts = BUS + FLOOD + ROOMS
    ours, theirs = Corpus(texts).summarize(fallback=False), summarize(texts, method="thesis", fallback=False).summary
    assert ours and [msgspec.structs.replace(quote, theme=0) for quote in ours] == [
        msgspec.structs.replace(quote, theme=0) for quote in theirs
    ]
