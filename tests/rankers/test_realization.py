import random

import pytest

from whisk_core.news.entities import find_entities
from whisk_core.news.realization import CUT, opening_length, shorten
from whisk_schemas.summary import Quote


def quote(text):
    return Quote(text, "1", 10, 10 + len(text), 1, 1)


@pytest.mark.parametrize(
    "opening",
    [
        "MILLBROOK (AP) -- ",
        "EAST MILLBROOK, Ohio (Reuters) - ",
        "MILLBROOK, May 3 (Xinhua) -- ",
        "MILLBROOK, Ohio _ ",
        "MILLBROOK, N.D. — ",
        "(CNN) -- ",
        "By Staff Writer\n",
        "By Staff Writer | MILLBROOK (AP) — ",
        "(Begin optional trim) ",
    ],
)
def test_datelines_and_bylines_are_found(opening):
    assert opening_length(opening + "The bridge closed on Monday.") == len(opening)


@pytest.mark.parametrize(
    "sentence",
    [
        "WARNING - The bridge is closed.",
        "Set MAX_SIZE to 3 in my_file.",
        "By Monday Morning the bridge was closed.",
        "By New Year, the bridge had closed.",
        "STOP CLOSING OUR LIBRARY",
        "NASA (USA) launched it.",
        "GREAT, Love It - would buy again.",
        "TERRIBLE -- It broke in a week.",
    ],
)
def test_a_writers_own_words_are_not_taken_for_a_dateline(sentence):
    assert opening_length(sentence) == 0


@pytest.mark.parametrize(
    ("text", "short"),
    [
        ("The bridge (built in 1902) is closed again.", "The bridge […] is closed again."),
        ("However, the bridge is closed again.", "[…] the bridge is closed again."),
        ("The bridge, however, is closed again.", "The bridge […] is closed again."),
        ("The bridge is closed again, officials said Monday.", "The bridge is closed again […]."),
        ('"The bridge is closed again," said the mayor.', '"The bridge is closed again," […].'),
        ("According to the council, the bridge is closed.", "[…] the bridge is closed."),
        ("The council said that the bridge is closed.", "[…] the bridge is closed."),
        ("The bridge — an old one — is closed again.", "The bridge […] is closed again."),
        ("However, (as usual) the bridge is closed.", "[…] the bridge is closed."),
    ],
)
def test_each_cut_is_marked(text, short):
    shortened = shorten(quote(text))
    assert (shortened.text, shortened.verbatim) == (short, False)
    assert shorten(shortened) == shortened


@pytest.mark.parametrize(
    "text",
    [
        "The bridge is safe (not for lorries) these days.",
        "The bridge is safe now, nobody said.",
        "The council never said that the bridge is safe.",
        "Nobody said that the bridge is safe.",
        "The fare went up, just as they said.",
        "The plan is cheap, with a toll added.",
        "However, it broke.",
        "Call close(file) when you are done.",
    ],
)
def test_nothing_is_cut_that_the_meaning_needs(text):
    assert shorten(quote(text)) == quote(text)


def test_shortening_only_removes_and_says_what():
    chance = random.Random(0)
    pieces = ["However,", "the", "bus", "(late)", "(", ")", "—", "is", "slow,", "however,", "she said", "."]
    shortened = 0
    for _ in range(2000):
        text = " ".join(chance.choices(pieces, k=chance.randrange(1, 14)))
        result = shorten(quote(text))
        assert len(result.text.split()) <= len(text.split())
        if result.verbatim:
            assert result.text == text
            continue
        shortened += 1
        gone = {at - 10 for start, end in result.notes["cuts"] for at in range(start, end)}
        left = "".join(letter for at, letter in enumerate(text) if at not in gone)
        assert result.text.replace(CUT, "").replace(" ", "") == left.replace(" ", "")
    assert shortened > 100


def test_entities_by_kind():
    first, second, third = find_entities(
        [
            "The Board of Works gave Millbrook $3.8 million on Sept. 9, 2016 for 12 buses.",
            "Millbrook is growing.",
            "Buses are late. STOP.",
        ]
    )
    assert first == {
        *(("name", "board of works"), ("name", "millbrook")),
        *(("amount", "$3.8 million"), ("date", "sept. 9, 2016"), ("number", "12")),
    }
    assert (second, third) == ({("name", "millbrook")}, set())
