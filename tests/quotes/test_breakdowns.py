import pytest

from whisk_core import summarize
from whisk_core.breakdown import MAX_VALUES, field_value, tally
from whisk_core.extensions import annotate, find_extension
from whisk_core.extensions.sentiment import sentiment
from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Text, Texts
from whisk_schemas.settings import make_settings


def with_field(texts, field, values):
    return [Text(text, meta={field: value}) for text, value in zip(texts, values, strict=True)]


def sides(made):
    return [(quote.notes or {}).get("side") for quote in made.summary().themes[0].quotes]


def test_a_breakdown_counts_every_text_of_a_theme(buses, bins):
    rows = [{"text": text, "ward": ("North", "South", None)[n % 3]} for n, text in enumerate(buses * 3 + bins)]
    theme = summarize(rows, by=["ward"]).themes[0]
    assert theme.breakdown == {"ward": {"(none)": 5, "North": 5, "South": 5}}


def test_values_are_read_as_categories():
    text = Text("x", author="resident-1", meta={"stars": 4.0, "paid": True, "ward": " ", "zero": 0})
    assert [field_value(text, field) for field in ("stars", "paid", "ward", "zero", "author", "age")] == [
        *("4", "true", None, "0", "resident-1", None)
    ]


def test_a_field_of_many_values_is_cut_short_but_adds_up():
    shown = tally({str(n): 2 for n in range(500)})
    assert (len(shown), sum(shown.values())) == (MAX_VALUES + 1, 1000)


def test_each_side_is_quoted_only_when_its_field_is_named(stream, buses):
    texts = with_field(buses, "stance", ["for"] * 4 + ["against"])
    made = stream(texts, by=["stance"], quotes=2)
    assert sides(made) == ["for", "against"]
    assert made.quotes()[1] == buses[-1]
    assert stream(texts).quotes() == stream(buses).quotes()


def test_a_scale_has_a_low_and_a_high_side(stream, buses):
    made = stream(with_field(buses, "stars", [5, 4, 5, 1, 3]), by=["stars"], quotes=2)
    assert sides(made) == ["stars 4 to 5", "stars 1"]


def test_agreement_has_no_sides(stream, buses):
    assert not any(sides(stream(with_field(buses, "stance", ["for"] * 4 + ["neutral"]), by=["stance"])))


def test_praise_and_complaint_are_both_quoted_without_any_field(stream):
    praise = [f"The new swimming pool is wonderful for {who}." for who in ("children", "clubs", "schools", "families")]
    complaint = "The swimming pool is a terrible waste of money."
    assert complaint in stream([*praise, complaint], quotes=2).quotes()


def test_sentiment_minds_negation_and_leaves_other_languages_alone():
    expected = {
        "The staff were kind.": "positive",
        "The staff were not kind.": "negative",
        "Not bad at all!": "positive",
        "The view is nice but the room was filthy.": "negative",
        "The pool opens at nine.": "neutral",
        "I object to the closure.\n\nYours sincerely,\nResident Twelve": "negative",
        "The object is round.": "neutral",
        "👎": "negative",
        "Das Zimmer war nicht sauber und ich bin sauer.": None,
    }
    assert sentiment(list(map(Text, expected))) == list(expected.values())


def test_a_text_keeps_the_sentiment_that_it_brings():
    batch = Texts("s", [Text("Wonderful.", meta={"sentiment": "sarcastic"}), Text("Wonderful.")])
    annotated = annotate(batch, make_settings(by=["sentiment"]))
    assert [text.meta["sentiment"] for text in annotated.texts] == ["sarcastic", "positive"]
    assert batch.texts[1].meta is None


@pytest.fixture
def installed(tmp_path, monkeypatch):
    (tmp_path / "asking.py").write_text(
        "def asks(texts): return [text.text.endswith('?') for text in texts]\ndef short(texts): return []\n"
    )
    info = tmp_path / "asking-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: asking\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[whisk.extensions]\nasks = asking:asks\nshort = asking:short\nlost = asking:lost\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    yield
    find_extension.cache_clear()


def test_an_installed_extension_gives_a_field(installed, buses, bins):
    theme = summarize([*buses, "Why cut the night bus?", *bins], by=["asks"]).themes[0]
    assert theme.breakdown == {"asks": {"false": 5, "true": 1}}


@pytest.mark.parametrize(("name", "message"), [("short", "0 values for 5 texts"), ("lost", "could not be loaded")])
def test_a_faulty_extension_is_named(installed, buses, name, message):
    with pytest.raises(WhiskError, match=f"{name}.*{message}"):
        summarize(buses, by=[name])
