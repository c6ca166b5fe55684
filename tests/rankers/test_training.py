import json
import random

import msgspec
import pytest

from whisk_core import summarize
from whisk_core.relevance import apply_filter, is_relevant
from whisk_core.relevance.training import cross_validate, train_filter
from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Text, Texts
from whisk_schemas.settings import make_settings

# As the first release wrote them. They must open in every later one.
FILTER = {"model": "filter", "format": 1, "intercept": -1, "keywords": [{"words": ["bus", "tram"], "weight": 2}]}
HMM = {
    "model": "hmm",
    "format": 1,
    "initial": [0.5, 0.5],
    "transitions": [[0.5, 0.5], [0.5, 0.5]],
    "emissions": {"amount": [[0.9, 0.1], [0.1, 0.9]]},
}
BACKGROUND = {"model": "background", "format": 1, "texts": 10, "tokens": 100, "words": {"bus": [9, 30]}}


def test_a_trained_filter_rejects_other_subjects(whisk, write, comments, tmp_path):
    labelled = write("labelled.jsonl", comments[:40])
    whisk("train", "filter", labelled, "--label-column", "Kind", "--relevant", "bus", "-o", tmp_path / "bus.json")
    texts = write("texts.jsonl", [*comments[40:], {"text": " "}, {"text": "[deleted]"}])
    summary = json.loads(whisk("summarize", texts, "--filter", tmp_path / "bus.json", "--format", "json"))
    assert summary["rejections"] == {"irrelevant": 10}
    assert [summary["counts"][name] for name in ("received", "rejected", "empty")] == [22, 10, 2]
    assert {quote["meta"]["kind"] for quote in summary["summary"]} == {"bus"}


def test_keywords_bring_their_synonyms_and_other_forms():
    relevant = [f"We saw the car on day {day}." for day in range(10)]
    others = [f"We saw the football on day {day}." for day in range(10)]
    model = train_filter(relevant + others, [True] * 10 + [False] * 10)
    assert is_relevant(["A vehicle came.", "Two CARS came.", "A plumber came."], model).tolist() == [1, 1, 0]


def test_an_article_or_a_keyword_adds_words_to_weigh():
    texts = [f"Late again {day}." for day in range(10)] + [f"Late again, lottery {day}." for day in range(10)]
    labels = [True] * 10 + [False] * 10
    for extra in ({"article": "The lottery is a lottery."}, {"keywords": ["lottery"]}):
        assert is_relevant(texts, train_filter(texts, labels, **extra)).tolist() == labels


def test_cross_validation_is_not_fooled_by_copies():
    chance = random.Random(0)
    texts = ["".join(chance.choices("bcdfgklmnprstaeiou", k=9)) for _ in range(40)] * 3
    labels = [True, False] * 60
    assert (cross_validate(texts, labels) == labels).mean() < 0.65


def test_verdicts_do_not_depend_on_batches(comments):
    texts, settings = [Text(row["text"]) for row in comments], make_settings(filter=FILTER)
    one_by_one = [kept for text in texts for kept in apply_filter(Texts("s", [text]), settings).texts]
    assert apply_filter(Texts("s", texts), settings).texts == one_by_one == texts[::2]


def test_a_trained_hmm_prefers_what_the_references_did(whisk, write):
    def story(place):
        return [
            f"The {place} road repairs closed the {place} road. The mayor promised ${len(place)} million from taxes.",
            f"Road repairs annoy drivers near {place} daily.",
            f"Drivers avoid the {place} road during rush hour.",
        ]

    places = ["north", "harbour", "market", "castle", "mill", "station", "school", "forest"]
    texts = write("texts.jsonl", [{"stream": place, "text": text} for place in places for text in story(place)])
    references = write(
        "references.jsonl", [{"stream": place, "references": ["Taxes pay millions."]} for place in places]
    )
    model = json.loads(whisk("train", "hmm", texts, "--references", references))
    untrained, trained = (summarize(story("river"), method="hmm", hmm=each).summary[0].text for each in (None, model))
    assert "$" not in untrained
    assert "$" in trained


def test_words_that_are_common_in_the_background_count_for_less(whisk, write):
    texts = [
        "Red ferry cabin seats.",
        "Ferry deck railing paint.",
        "Green tram wheel noise.",
        "Tram ticket office queue.",
    ]
    for common, other in (("ferry", "tram"), ("tram", "ferry")):
        model = json.loads(whisk("train", "background", write("background.jsonl", [{"text": f"A {common}."}] * 20)))
        assert model["words"] == {common: [20, 20]}
        assert other in summarize(texts, method="lexrank", background=model, themes=1).summary[0].text.lower()


def test_first_release_models_open_and_others_are_refused():
    options = make_settings(filter=FILTER, hmm=HMM, background=BACKGROUND).rank_options
    assert json.loads(msgspec.json.encode(options)) == {"filter": FILTER, "hmm": HMM, "background": BACKGROUND}
    for wrong in ({"filter": HMM}, {"filter": FILTER | {"format": 2}}, {"hmm": HMM | {"initial": [0, 2]}}):
        with pytest.raises(WhiskError, match=next(iter(wrong))):
            make_settings(**wrong)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "no text has a 'label'; choose with --label-column (other columns: 'kind')"),
        (["--label-column", "kind"], "text c0: the label 'bus' is not relevant or irrelevant"),
        (["--label-column", "kind", "--relevant", "ferry"], "found 0 relevant"),
    ],
)
def test_unusable_labels_are_explained(whisk, write, comments, flags, message):
    assert message in whisk("train", "filter", write("labelled.jsonl", comments), *flags, status=2)


def test_training_takes_its_flags_from_variables_too(whisk, write, tmp_path, monkeypatch):
    monkeypatch.setenv("WHISK_OUTPUT", str(tmp_path / "background.json"))
    whisk("train", "background", write("texts.jsonl", [{"text": "A ferry."}]))
    assert json.loads((tmp_path / "background.json").read_text())["words"] == {"ferry": [1, 1]}
