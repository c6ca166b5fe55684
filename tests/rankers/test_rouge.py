import random

import pytest
from rouge_score.rouge_scorer import RougeScorer

from whisk_core.evaluation.rouge import rouge

WORDS = ["The", "buses", "bus", "running", "runs", "late,", "isn't", "U.S.", "3.5%", "was", "generously", "a_b", "--"]


def test_agrees_with_the_rouge_score_package():
    chance = random.Random(0)
    scorer = RougeScorer([f"rouge{name}" for name in "1234L"], use_stemmer=True)
    for _ in range(200):
        summary, reference = (" ".join(chance.choices(WORDS, k=chance.randrange(80))) for _ in range(2))
        ours = rouge(summary, [reference])
        for name, theirs in scorer.score(reference, summary).items():
            assert ours[name.removeprefix("rouge")] == pytest.approx(tuple(theirs))


def test_su4_counts_words_and_pairs_at_most_four_words_apart():
    assert rouge("a f", ["a b c d e f"])["SU4"] == pytest.approx((1, 3 / 21, 6 / 24))
    assert rouge("a g", ["a b c d e f g"])["SU4"].precision == pytest.approx(2 / 3)


def test_other_scripts_are_scored():
    assert rouge("автобус опаздывает", ["автобус уехал"])["1"].f1 == 0.5
    assert rouge("公交车晚点", ["公交车很好"])["2"].f1 == 0.5


def test_references_are_averaged():
    references = ["the bus", "a tram", "a ferry"]
    assert rouge("the bus", references)["1"].f1 == pytest.approx(1 / 3)
    assert rouge("the bus", ["the tram"], stop_words={"the"})["1"].f1 == 0
