import pytest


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
