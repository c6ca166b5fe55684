import pytest

from whisk_schemas.inputs import Text


def test_a_label_is_the_phrase_that_a_theme_shares(stream, buses, bins):
    assert stream(buses, bins).labels() == ["night bus", "bin collections"]


def test_words_that_the_whole_stream_uses_do_not_name_a_theme(stream, buses, bins):
    groups = [[f"About the Riverside Town Plan: {text}" for text in group] for group in (buses, bins, bins[::-1])]
    assert stream(*groups).labels()[0] == "night bus"


def test_a_greeting_does_not_name_a_theme(stream, buses, bins):
    assert stream([f"Dear Transport Secretary, {text}" for text in buses], bins).labels()[0] == "night bus"


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["My card is not working.", "Card not working again!", "Help, card not working abroad."], "not working"),
        (["Do not close the library.", "Please do not close the library!", "Do not close it."], "not close"),
        (["STOP CLOSING OUR LIBRARY"], "library"),
        (
            ["Wir brauchen sichere Radwege für die Kinder.", "In der Stadt fehlen sichere Radwege.",
             "Sichere Radwege sind wichtiger als die Parkplätze."],
            "sichere Radwege",
        ),
        (
            ["L'accueil téléphonique est très lent.", "Il faut un accueil téléphonique le soir.",
             "Un accueil téléphonique désagréable pour les familles."],
            "accueil téléphonique",
        ),
        (["الحافلة 12 متأخرة دائما"], "الحافلة"),
        (["我覺得計程車司機的態度不好。", "計程車司機應該接受訓練。", "政府要保障計程車司機的收入。"], "計程車司機"),
        (["我觉得公共交通太贵了。", "应该改善公共交通。", "农村没有公共交通可以用。"], "公共交通"),
        (["深夜バスを残してください。", "深夜バスがないと帰れません。", "学生には深夜バスが必要です。"], "深夜バス"),
    ],
)  # fmt: skip
def test_labels_keep_negation_accents_and_whole_words(stream, bins, texts, expected):
    assert expected in stream(texts, bins).labels()[0]


def test_a_label_does_not_say_one_word_twice(stream, bins):
    texts = ["The bus is late.", "Our buses are dirty.", "A bus never comes.", "The buses are full.", "Fix the bus."]
    assert stream(texts, bins).labels()[0].count("bus") == 1


def test_themes_with_the_same_words_get_different_labels(stream, buses):
    labels = stream(*[buses] * 9).labels()
    assert len(set(labels)) == 9


def test_a_theme_without_words_still_has_a_label(stream):
    assert stream(["👍👍", "👍"]).labels()[0].startswith("👍")


def test_other_methods_get_the_same_labels(stream, buses, bins):
    assert stream(buses, bins, method="lead").labels() == ["night bus", "bin collections"]


def test_a_label_does_not_run_on_into_a_verb(stream, bins):
    texts = [
        "Bus fares rise every spring.",
        "When bus fares rise, people walk.",
        "Bus fares are unfair.",
        "Cap bus fares.",
    ]
    assert stream(texts, bins).labels()[0] == "bus fares"


def test_a_name_stays_whole(stream, bins):
    ends = ["needs a new roof.", "floods each winter.", "hosts our choir.", "costs too much to heat."]
    assert (
        stream([f"Sadly the Old Corn Exchange Hall {end}" for end in ends], bins).labels()[0]
        == "Old Corn Exchange Hall"
    )


def test_words_that_many_put_together_are_one_phrase(stream, bins):
    texts = [f"I was charged a fee {end}." for end in ("abroad", "on Monday", "at the till", "twice")]
    assert (
        stream([*texts, "What is this fee?", "The fee is new.", "Refund the fee."], bins).labels()[0] == "charged a fee"
    )


def test_a_loose_theme_with_no_common_phrase_says_so(stream, buses, bins):
    subjects = ["pigeons", "potholes", "graffiti", "allotments", "fireworks", "benches", "swans"]
    texts = [f"{start} the {subject}." for subject in subjects for start in ("Think of", "What about")]
    mixed, plain = stream(texts, buses + buses[:2], bins, fit=0.2).labels()[:2]
    assert set(mixed.removeprefix("mixed: ").split(", ")) < set(subjects) and mixed.startswith("mixed: ")
    assert plain == "night bus"


def test_a_close_theme_is_mixed_if_hardly_any_text_uses_its_labels_words(stream, buses, bins):
    subjects = [
        "pigeons",
        "potholes",
        "graffiti",
        "allotments",
        "fireworks",
        "benches",
        "swans",
        "kites",
        "lamps",
        "drains",
        "hedges",
        "statues",
    ]
    texts = [f"{start} the {subject}." for subject in subjects for start in ("What about", "And then")]
    assert stream(texts, buses, bins, fit=0.8).labels()[0].startswith("mixed: ")
    assert not stream(texts[:12], buses, bins, fit=0.8).labels()[0].startswith("mixed: ")


def test_turns_that_only_keep_order_are_called_procedure_and_quoted_once(stream, bins):
    turns = [f"The chair recognizes the gentleman from {place} for five minutes." for place in ("Ohio", "Utah", "Iowa")]
    turns += ["The gentleman's time has expired.", "I yield back."]
    theme = stream([Text(turn, author="Speaker 1") for turn in turns], bins).summary().themes[0]
    assert (theme.label, len(theme.quotes)) == ("meeting procedure", 1)


def test_a_person_who_is_called_on_does_not_name_a_theme(stream, buses, bins):
    turns = [Text(f"Marlowe, {text.lower()}", author=f"Speaker {n % 2}") for n, text in enumerate(buses)]
    theme = stream([*turns, Text("Over to you, Marlowe.", author="Speaker 1")], bins).summary().themes[0]
    assert theme.label == "night bus"
