from msgspec.structs import replace

from whisk_core.assemble import assemble


def every_quote(summary):
    return [quote for theme in summary.themes for quote in theme.quotes] + summary.summary + summary.unthemed


def test_counts_are_shown_before_any_candidates_arrive(stream, buses):
    summary = assemble(stream(buses).themes, {})
    assert [(theme.label, theme.count, theme.quotes) for theme in summary.themes] == [("theme 0", 5, [])]


def test_a_text_that_left_its_theme_is_not_quoted_and_copies_are_fresh(stream, buses):
    made = stream(buses)
    gone, kept = made.summary().themes[0].quotes[:2]
    del made.themes.themes[0].sample[int(gone.id)]
    made.themes.themes[0].sample[int(kept.id)] = 7
    summary = made.summary()
    assert gone.id not in [quote.id for quote in every_quote(summary)]
    assert summary.themes[0].quotes[0] == replace(kept, copies=7)
    assert len(summary.themes[0].quotes) == 3


def test_a_hidden_theme_is_listed_but_gives_nothing_to_the_summary(stream, buses, bins):
    made = stream(buses, bins)
    made.themes.themes[0].hidden = True
    summary = made.summary()
    assert [theme.hidden for theme in summary.themes] == [True, False]
    assert {quote.theme for quote in summary.summary} == {1}


def test_a_given_label_is_kept_and_no_other_theme_takes_it(stream, buses, bins):
    made = stream(buses, bins)
    made.themes.themes[1].label = "Night bus"
    first, second = made.labels()
    assert second == "Night bus" and first.lower() != "night bus"


def test_a_pinned_quote_leads_once_and_a_rejected_one_is_nowhere(stream, buses):
    made = stream(buses)
    rejected, _, pinned = made.summary().themes[0].quotes
    made.themes.themes[0].pinned, made.themes.themes[0].rejected = [pinned], [rejected]
    summary = made.summary()
    quotes = summary.themes[0].quotes
    assert quotes[0] == replace(pinned, pinned=True)
    assert len({quote.text for quote in quotes}) == len(quotes) == 3
    assert rejected.text not in [quote.text for quote in every_quote(summary)]


def test_texts_without_a_theme_are_shown_once_each_and_summarized(stream):
    texts = ["Fix the bridge.", "A grey cat is missing from the farm. The cat answers to Bo."]
    summary = stream(unthemed=texts).summary()
    assert sorted(quote.id for quote in summary.unthemed) == ["0", "1"]
    assert {(quote.id, quote.theme) for quote in summary.summary} == {("0", None), ("1", None)}
