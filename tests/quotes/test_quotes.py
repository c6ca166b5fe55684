import random

import pytest

from whisk_core.quotes.spans import wording
from whisk_core.quoting import traverse
from whisk_schemas.inputs import Text

LETTER = (
    "Dear Council Leader,\nI am writing to you about the plan. The branch library is the only free study space for "
    "children on the estate. Thank you for your time.\nSincerely,\nResident Twelve\n4 Mill Lane"
)


def test_a_form_letter_is_shown_once_by_its_point_with_its_number(stream):
    quotes = stream([(LETTER, 40), "The library should open on Sundays."]).summary().themes[0].quotes
    assert [(quote.text, quote.copies) for quote in quotes] == [
        ("The branch library is the only free study space for children on the estate.", 40),
        ("The library should open on Sundays.", 1),
    ]


def test_a_near_copy_is_not_shown(stream):
    summary = stream([("Rents are too high.", 3), "Rents are far too high here."]).summary()
    assert len(summary.themes[0].quotes) == len(summary.summary) == 1


@pytest.mark.parametrize(
    "leaning",
    [
        "They never stop the night bus at the school.",
        "Which is why the night bus stops at the school.",
        "Thank you, Madam Chair, for the night bus question.",
        "As I said, the night bus stops outside the old school.",
        "The night bus stops outside those houses.",
        "Even if the night bus stops outside the old school.",
        "Um, the, the night bus, uh, stops at the school...",
    ],
)
def test_a_sentence_that_stands_alone_beats_one_that_leans(stream, leaning):
    alone = "The night bus stops outside the school."
    assert stream([f"Good. {leaning}", f"Good. {alone}"], quotes=1).quotes() == [alone]


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ("RT @resident_4: The bridge is shut again https://example.org/a", "The bridge is shut again"),
        ("Well, the bridge is shut again.", "the bridge is shut again."),
        ("Well water tastes of iron here.", "Well water tastes of iron here."),
        ("So many buses are late now.", "So many buses are late now."),
        ("- £40 is too much for a permit.", "£40 is too much for a permit."),
        ("3. The bridge is shut again.", "The bridge is shut again."),
        ("3. Mai ist der Tag, an dem die Schule schließt.", "3. Mai ist der Tag, an dem die Schule schließt."),
        ("Madam Chair, The bridge is shut again.", "The bridge is shut again."),
        ("Dr. Moss, who runs the clinic, is leaving.", "Dr. Moss, who runs the clinic, is leaving."),
        ("-5 degrees in the classroom is too cold.", "-5 degrees in the classroom is too cold."),
        ("“Affordable” flats cost a fortune.", "“Affordable” flats cost a fortune."),
        ("Um die Schule zu retten, brauchen wir das Geld.", "Um die Schule zu retten, brauchen wir das Geld."),
        ("It flooded (Mill Lane, 2018) twice.", "It flooded (Mill Lane, 2018) twice."),
    ],
)
def test_only_what_carries_no_meaning_is_trimmed(stream, text, quoted):
    assert stream([text]).quotes() == [quoted]


def test_a_later_quote_is_on_the_subject_and_says_something_new(stream, buses, bins):
    stray, praise = "Pigeons nest under the railway arches.", "The night bus is brilliant and wonderful."
    quotes = stream([*buses, stray, praise], bins, quotes=7).quotes()
    assert len(quotes) >= 3 and stray not in quotes and praise not in quotes[1:]


def test_a_few_strays_do_not_fill_the_overall_summary(stream, buses, bins):
    summary = stream(buses * 2, bins, unthemed=["Grey cat missing since Friday."], words=300).summary()
    assert {quote.theme for quote in summary.summary} == {0, 1}


def test_paths_are_the_runs_that_sentences_share(stream, buses, bins):
    paths = traverse(stream(buses + bins + ["Trees shade the square."]).jobs[0]).paths
    assert {(" ".join(path.words), path.redundancy) for path in paths} == {("night bus", 5), ("bin collect", 4)}


def test_the_overall_summary_draws_on_each_large_theme(stream, buses, bins):
    assert {quote.theme for quote in stream(buses, bins, words=25).summary().summary} == {0, 1}


def test_a_budget_too_small_for_any_sentence_gets_the_start_of_one(stream):
    (quote,) = stream(unthemed=["The old stone bridge needs repair."], words=4).summary().summary
    assert (quote.text, quote.end) == ("The old stone bridge", 20)


def test_word_limits_and_units(stream, buses):
    assert {len(text.split()) for text in stream(buses, max_quote_words=9).quotes()} == {9}
    assert {len(text.split()) for text in stream(buses, min_quote_words=11).quotes()} == {11}
    assert stream(buses[:1], max_quote_words=3).quotes() == ["The night bus"]
    assert stream([" ".join(buses[:2])], quote_unit="utterance").quotes() == [" ".join(buses[:2])]
    turn = [Text(text, author="Speaker 1") for text in buses[:2]]
    assert stream(turn, quote_unit="turn").quotes() == [" ".join(buses[:2])]


def test_a_large_theme_still_shows_its_form_letter(stream):
    texts = [f"Branch {n} of the library has had a leaking roof and a broken lift since week {n}." for n in range(400)]
    quotes = stream([*texts, (LETTER, 5000)]).summary().themes[0].quotes
    assert 5000 in [quote.copies for quote in quotes]


PIECES = [
    "the night bus is late",
    "not",
    "And",
    "Well,",
    "Dear Sir,",
    "Thanks.",
    "Sincerely,\nAnn",
    ".",
    "!",
    "?",
    "...",
    "\n",
    " ",
    "👍🏽",
    "https://example.org/x",
    "@ann",
    "“",
    "”",
    "(",
    ")",
    "計程車司機",
    "我覺得",
    "。",
    "深夜バスを",
    "الحافلة",
    "für die Straße",
    "12.5",
    "#SaveOurBus",
    "—",
    "e.g.",
    "İ",
    "ß",
    "\x00",
    "great",
    "awful",
]


@pytest.mark.parametrize("seed", range(60))
def test_quotes_are_verbatim_distinct_and_within_budget_whatever_the_texts(stream, seed):
    rng = random.Random(seed)

    def group():
        sizes = [rng.choice((0, 1, 2, 8, 30)) for _ in range(rng.choice((1, 2, 12)))]
        return [rng.choice(("", " ")).join(rng.choices(PIECES, k=size)) for size in sizes]

    words, count = rng.choice((0, 1, 10, 100)), rng.choice((0, 1, 3))
    made = stream(group(), group(), unthemed=group(), words=words, quotes=count)
    summary = made.summary()
    shown = [quote for theme in summary.themes for quote in theme.quotes] + summary.unthemed
    for quotes in (shown, summary.summary):
        assert all(quote.text == made.sources[quote.id][quote.start : quote.end] != "" for quote in quotes)
        assert len({wording(quote.text) for quote in quotes}) == len(quotes)
    for theme, counts in zip(summary.themes, made.themes.themes, strict=True):
        assert theme.label and len(theme.quotes) <= count
        assert all(int(quote.id) in counts.sample and quote.theme == theme.id for quote in theme.quotes)
    assert sum(len(quote.text.split()) for quote in summary.summary) <= words
    assert summary == made.summary_over_the_wire()


@pytest.mark.parametrize("opposite", ["I oppose the", "I do not support the"])
def test_the_opposite_of_a_quote_is_no_near_copy(stream, opposite):
    texts = [f"{start} new cycle lane on Station Road." for start in ("I support the", opposite)]
    summary = stream(texts).summary()
    assert {quote.text for quote in summary.themes[0].quotes} == {quote.text for quote in summary.summary} == set(texts)
