import random

import pytest

from whisk_core.preprocess import prepare
from whisk_core.text.analysis import analyze, word_vectors
from whisk_schemas.inputs import Text, Texts


def sentences(text):
    analysis = analyze([text])
    return [analysis.sentence(i) for i in range(len(analysis.sentence_text))]


@pytest.mark.parametrize(
    "parts",
    [
        ["Add shelters, e.g. near the school.", "Thanks."],
        ["Bus no. 7 is late.", "I said no.", "Fix it."],
        ["Mail a.b.cole@example.org or see example.org/plan.v2.pdf today."],
        ["Love the park! 👍🏽", "Toilets are shut."],
        ["Seit dem 4. Mai fährt kein Bus.", "Das ist schlecht."],
        ["It flooded (Mill Lane, 2018) twice.", "Fix it…"],
        ["Dr. Hill of the U.S. Navy paid $3.50 on Jan. 5.", "Too much!"],
        ['He said "Stop."', 'Then "why?" she asked.'],
        ["Il dit : « Non ! »", "Puis rien."],
        ["Er sagte: „Nein.“", "Dann ging er."],
        ["the bus is late.", "it always is"],
        ["1. Fix the bridge.", "2. Mend the road."],
        ["هل الحافلة متأخرة؟", "نعم دائما."],
        ["Das gilt z. B. für Busse.", "Nicht für Züge."],
        ["STOP CLOSING OUR LIBRARY"],
        ["We moved to .NET in May.", "It was slow."],
    ],
)
def test_sentences(parts):
    assert sentences(" ".join(parts)) == parts


@pytest.mark.parametrize(
    "parts", [["The bus is late.", "It always is."], ["他說「公車太慢。」", "我同意！", "バスが遅い。"]]
)
def test_sentences_with_no_space_between(parts):
    assert sentences("".join(parts)) == parts


def test_wrapped_lines_flow_and_list_items_do_not():
    wrapped = "The council has promised for many years to mend the old bridge near\nMill Lane and has done nothing."
    assert sentences(wrapped) == [wrapped]
    assert sentences("- more buses\r\n- fewer cars") == ["- more buses", "- fewer cars"]


def test_unpunctuated_text_is_cut_between_words():
    text = "the road floods and nobody comes " * 60
    found = sentences(text)
    assert " ".join(found).split() == text.split()
    assert max(len(sentence.split()) for sentence in found) <= 60


@pytest.mark.parametrize("unit", ["a.", "a@", "[12 345 ", "!", "👍", "#aB", "a'", "字", "w:"])
def test_long_runs_of_one_pattern_finish(unit):
    text = "See " + unit * 200_000
    assert "".join(sentences(text)).replace(" ", "") == text.replace(" ", "")


def test_sentences_cover_any_text_in_order_whatever_its_neighbours():
    chance = random.Random(1)
    bits = [
        *"aB1 \n\r.!?,'’\"“»#@:/&;-…。字バはé👍\u200d\u0301\x00",
        "http://",
        "www",
        "no",
        "Dr",
        "🇫🇷",
        "  ",
        "t",
        "ll",
    ]
    texts = ["".join(chance.choices(bits, k=chance.randrange(25))) for _ in range(3000)]
    analysis, spans = analyze(texts), {}
    for i, text in enumerate(analysis.sentence_text):
        start, end = analysis.sentence_start[i], analysis.sentence_end[i]
        assert spans.get(text, [(0, 0)])[-1][1] <= start < end <= len(texts[text]), texts[text]
        spans.setdefault(text, []).append((start, end))
    forwards, backwards = (prepare(Texts("s", [Text(text) for text in each])) for each in (texts, texts[::-1]))
    for field in ("content", "fingerprint", "sketch"):
        assert (getattr(forwards, field) == getattr(backwards, field)[::-1]).all(), field


@pytest.mark.parametrize(
    ("language", "text", "content"),
    [
        ("en", "The buses are not running", ["buse", "not", "run"]),
        ("de", "Die Busse fahren nicht und das ist schlecht", ["bus", "fahr", "nicht", "schlecht"]),
        ("fr", "Les trains ne sont pas à l'heure", ["train", "ne", "pas", "heur"]),
        ("zh", "計程車太貴", ["計程", "程車", "車太", "太貴"]),
        ("ja", "バスは高いです", ["バス", "高"]),
    ],
)
def test_languages_keep_negation_and_drop_stop_words(language, text, content):
    analysis = analyze([text])
    assert analysis.languages == [language]
    found = [analysis.stems[stem] for stem in analysis.stem[~analysis.stop]]
    assert len(found) == len(content)
    assert all(stem.startswith(start[:3]) for stem, start in zip(found, content, strict=True))


@pytest.mark.parametrize("spellings", [("dont", "Don't"), ("lecole", "lécole"), ("cafeteria", "cafe\u0301te\u00adria")])
def test_a_words_vector_does_not_depend_on_its_spelling(spellings):
    plain, fancy = (word_vectors([spelling]) for spelling in spellings)
    assert (plain == fancy).all()


def test_spellings_of_one_word_are_one_word():
    analysis = analyze(["Café", "cafe\u0301", "CAFE", "café's", "ｃａｆｅ"])
    assert analysis.words == ["café"]
