import random

import numpy as np
import pytest

from tests.core.invented import LETTER, SUBJECTS, add, comments, engine_with, members, themes_by_id
from whisk_core import summarize
from whisk_core.cluster.communities import Graph
from whisk_core.cluster.context import order_pull
from whisk_core.cluster.grouping import gradually
from whisk_core.text.table import unit
from whisk_schemas.inputs import Text

STRAYS = ["My cat is called Bo.", "Opera tickets make lovely presents.", "Quantum physics confuses everyone."]


def counts(summary):
    return sorted(theme.count for theme in summary.themes)


def test_no_texts_and_one_text():
    assert summarize([]).counts.received == 0
    summary = summarize(["Fix the bridge."])
    assert (summary.counts.unthemed, [quote.text for quote in summary.summary]) == (1, ["Fix the bridge."])


def test_eight_texts_on_two_subjects():
    assert counts(summarize(comments("bus", 4) + comments("trees", 4))) == [4, 4]


def test_unrelated_texts_make_no_theme():
    others = ["Fix the bridge.", "Rents are too high.", "I baked bread.", "The dentist was kind.", "Snow fell early."]
    assert summarize(STRAYS + others).themes == []


def test_leftovers_are_counted_by_reason():
    summary = summarize([*comments("bus", 5), STRAYS[0], "Yep.", *["Right, sir."] * 3, " ", "?!", "[deleted]"])
    assert (counts(summary), summary.counts.unthemed, summary.counts.empty) == ([5], 5, 3)


@pytest.mark.parametrize("text", ["Keep the night bus.", "STOP CLOSING OUR LIBRARY", "الحافلة 12 متأخرة دائما"])
@pytest.mark.parametrize("copies", [3, 50])
def test_copies_are_one_theme_and_one_quote(text, copies):
    (theme,) = summarize([text] * copies).themes
    assert (theme.count, theme.distinct) == (copies, 1)
    assert [(quote.text, quote.copies) for quote in theme.quotes] == [(text, copies)]


@pytest.mark.parametrize(
    "vary",
    [
        lambda i: f"{LETTER}\n\nSincerely,\nResident {i}\n{i} Elm Street",
        lambda i: f"Dear councillor {i},\n{LETTER}",
        lambda i: f"Keep the swimming pool open. Resident Number{i}, Ward {i}",
        lambda i: f"RT @user{i}: Save the swimming pool http://example.org/{i}",
    ],
)
def test_three_texts_form_a_theme_beside_a_campaign(vary):
    summary = summarize([vary(i) for i in range(500)] + comments("trees", 3))
    assert [(theme.count, theme.distinct) for theme in summary.themes] == [(3, 3), (500, 1)]


def test_a_letter_turned_into_its_opposite_is_no_copy():
    summary = summarize([LETTER] * 5 + [LETTER.replace("to protect", "not to protect")])
    assert sum(theme.distinct for theme in summary.themes) == 2


def test_different_long_texts_are_no_copies():
    chance = random.Random(0)
    texts = [" ".join(f"w{chance.randrange(10**6)}x" for _ in range(5000)) for _ in range(20)]
    summary = summarize(texts)
    assert summary.counts.unthemed + sum(theme.distinct for theme in summary.themes) == 20


@pytest.mark.parametrize("size", [4, 10, 40])
@pytest.mark.parametrize("opening", ["", "About the town plan: "])
def test_separate_groups_come_out_the_same_in_any_order(size, opening):
    groups = {subject: comments(subject, size) for subject in ("bus", "bins", "trees")}
    texts = [Text(opening + text, f"{subject}{i}") for subject, own in groups.items() for i, text in enumerate(own)]
    for seed in range(3):
        random.Random(seed).shuffle(texts)
        assert members(engine_with(texts)) == {frozenset(f"{subject}{i}" for i in range(size)) for subject in groups}


def test_early_texts_join_the_theme_that_forms_later():
    ferry = comments("ferry", 8)
    engine = engine_with([Text(ferry[0], "early"), *comments("bins", 20), *comments("trees", 20)])
    assert themes_by_id(engine)["early"] == -1
    outcome = add(engine, [Text(text, f"late{i}") for i, text in enumerate(ferry[1:])])
    themes = themes_by_id(engine)
    assert themes["early"] == themes["late0"] == 3
    assert [(event.kind, event.theme) for event in outcome.events] == [("born", 3)]
    assert outcome.assignments.seqs[0] == 0


def test_a_new_theme_shows_in_a_full_model():
    chance = random.Random(0)
    pools = [comments(subject, 200) for subject in SUBJECTS if subject != "ferry"]
    engine = engine_with([" ".join(chance.sample(chance.choice(pools), 2)) for _ in range(20_000)])
    add(engine, comments("ferry", 30))
    assert [theme.count for theme in engine.summary("s").themes if "ferry" in theme.label.lower()] == [30]


@pytest.mark.parametrize("wanted", [1, 2, 5, 9])
def test_themes_steers_their_number(wanted):
    texts = [text for subject in SUBJECTS for text in comments(subject, 60)]
    assert len(summarize(texts, themes=wanted).themes) == wanted


def test_an_issue_that_is_never_the_main_point_is_a_theme():
    asides = comments("ferry", 60)
    texts = []
    for i in range(30):
        main = comments(("bins", "trees", "library")[i % 3], 9, seed=i)
        texts.append(" ".join([*main, *asides[2 * i : 2 * i + 2]]))
    summary = summarize(texts)
    (ferry,) = [theme for theme in summary.themes if "ferry" in theme.label.lower()]
    assert (ferry.count, summary.counts.themed) == (0, 30)
    assert ferry.mentions >= 24
    assert all("ferry" in quote.text for quote in ferry.quotes)


def test_the_paragraphs_of_a_form_letter_are_no_themes():
    letter = " ".join([LETTER, *comments("ferry", 3), *comments("library", 3)])
    summary = summarize(
        [f"{letter} I have lived here {i} years, not {i + 1}." for i in range(60)] + comments("bus", 20)
    )
    assert counts(summary) == [20, 60]


def test_a_meetings_housekeeping_stays_out_of_the_summary():
    opening = "Welcome to the transport committee on the bus service. I call this meeting on the bus to order."
    turns = [{"text": text, "author": f"Speaker {i % 3}"} for i, text in enumerate([opening, *comments("bus", 20)])]
    assert "1" not in {quote.id for quote in summarize(turns).summary}


def test_unknown_words_learn_their_meaning_from_the_company_that_they_keep():
    """Each subject has jargon of its own, which some texts use with nothing else."""
    chance, texts = random.Random(0), []
    for subject in ("bus", "bins", "trees"):
        jargon = ["".join(chance.choices("qxzjkvw", k=7)) for _ in range(12)]
        texts += [
            Text(f"{text} {chance.choice(jargon)}", f"{subject} {i}") for i, text in enumerate(comments(subject, 100))
        ]
        texts += [Text(word, f"{subject} jargon {i}") for i, word in enumerate(jargon)]
    chance.shuffle(texts)
    themes = themes_by_id(engine_with(texts))
    homes = {(theme, name.split()[0]) for name, theme in themes.items() if "jargon" not in name and theme >= 0}
    assert sum((theme, name.split()[0]) in homes for name, theme in themes.items() if "jargon" in name) >= 20


def test_order_of_arrival_counts_only_where_it_is_not_random():
    chance = np.random.default_rng(0)
    subject = np.repeat(np.arange(4), 240)
    centres = unit(chance.normal(size=(4, 256)))
    pointing = unit(centres[subject] + chance.normal(size=(960, 256)) / 8).astype(np.float32)
    in_turn, shuffled = order_pull(pointing, np.arange(960)), order_pull(pointing, chance.permutation(960))
    assert ((in_turn @ centres.T).argmax(axis=1) == subject).all()
    assert np.linalg.norm(shuffled, axis=1).mean() < 0.02 * np.linalg.norm(in_turn, axis=1).mean()


@pytest.mark.parametrize(("wavering", "delayed"), [(25, 0), (38, 38)])
def test_misplaced_texts_move_before_those_that_fit_either_theme(wavering, delayed):
    """Themes 0 and 1 are one subject, so moves between them gain nothing. An update may move 40 texts."""
    wanted = np.repeat([0, 1, 2], 200)
    directions = unit(np.eye(64)[wanted // 2] + np.random.default_rng(0).normal(size=(600, 64)) / 10)
    before = wanted.copy()
    before[:wavering], before[-10:] = 1, 0
    after = gradually(Graph(directions.astype(np.float32), np.ones(600, np.float32)), before, wanted)
    assert (after[-10:] == 2).all()
    assert np.count_nonzero(after != wanted) == delayed
