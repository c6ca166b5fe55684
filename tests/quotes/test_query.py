import pytest

from whisk_core import Whisk
from whisk_core.query import answer
from whisk_core.quotes import search
from whisk_schemas.inputs import Text
from whisk_schemas.settings import make_settings
from whisk_schemas.stages import UNTHEMED, Excerpt
from whisk_schemas.summary import Counts, Summary, Theme


def ask(query, texts, themes=(), **settings):
    texts = (Text(text) if isinstance(text, str) else text for text in texts)
    kept = (
        (Excerpt(seq, Text(text.text, str(seq), text.author)), seq % 2 or UNTHEMED) for seq, text in enumerate(texts)
    )
    return answer(Summary("s", None, 1, Counts(), list(themes), []), query, kept, make_settings(**settings)).summary


@pytest.mark.parametrize("method", ["whisk", "lexrank", "thesis"])
def test_an_answer_comes_from_the_matching_texts_with_their_themes(buses, bins, method):
    quotes = ask("What do people say about bin collection?", buses + bins, method=method)
    assert quotes and all(quote.text in bins for quote in quotes)
    assert all(quote.theme == (int(quote.id) % 2 or None) for quote in quotes)


@pytest.mark.parametrize("query", ["ferries", "", "?!", "(.*"])
def test_no_match_gives_no_answer(buses, query):
    assert ask(query, buses) == ask(query, []) == []


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("libraries", "The library roof leaks."),
        ("cafe", "Le café de la gare est fermé."),
        ("Radwegen", "Die Stadt braucht einen Radweg für die Kinder."),
        ("計程車", "我覺得計程車太貴了。"),
        ("حافلة", "الحافلة متأخرة في الصباح"),
    ],
)
def test_one_text_is_found_among_more_than_can_be_read_closely(monkeypatch, query, text):
    monkeypatch.setattr(search, "POOL", 20)
    monkeypatch.setattr(search, "_BATCH", 50)
    filler = [f"Pothole number {n} is deep." for n in range(200)]
    quotes = ask(query, [*filler, text, *filler, text])
    assert [(quote.text, quote.id, quote.copies) for quote in quotes] == [(text, "200", 2)]


def test_a_passage_deep_in_a_long_text_is_quoted_at_its_place(buses):
    text = " ".join(buses * 300) + " The ferry timetable ignores the tides. " + " ".join(buses * 30)
    quote = ask("ferry", [text], words=8)[0]
    assert quote.text == text[quote.start : quote.end] == "The ferry timetable ignores the tides."


def test_naming_a_speaker_prefers_what_they_said():
    said = {"Treasurer": "The bridge repair costs more than the budget allows.", "Engineer": "The bridge needs steel."}
    turns = [Text(f"Item {n} of the list was noted.", author=list(said)[n % 2]) for n in range(12)]
    turns += [Text(text, author=author) for author, text in said.items()]
    for author, text in said.items():
        assert ask(f"What did the {author} say about the bridge?", turns, words=10)[0].text == text


def test_hidden_themes_do_not_answer(bins):
    quotes = ask("bin", bins, [Theme(1, "bins", 2, 2, 2, [], hidden=True)])
    assert {quote.id for quote in quotes} == {"0", "2"}


def test_a_rejected_quote_does_not_come_back_in_an_answer(buses, bins):
    model = Whisk().add(buses + bins)
    quote = model.summary("night bus").summary[0]
    again = model.reject(quote).summary("night bus").summary
    assert again and quote.text not in [each.text for each in again]
