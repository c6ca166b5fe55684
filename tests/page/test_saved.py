"""The report that `--format html` writes, opened from disk."""

import pytest
from playwright.sync_api import expect

from tests.reports.samples import consultation, everywhere, quote, summary_of, theme, written
from whisk_schemas.summary import Timeline


@pytest.fixture
def open_report(page, tmp_path):
    def open_report(*summaries, **sources):
        texts = {(summary.stream, id): text for summary in summaries for id, text in sources.items()}
        path = tmp_path / "report.html"
        path.write_text(written("html", *summaries, sources=texts), encoding="utf-8")
        page.goto(path.as_uri())

    return open_report


def test_it_shows_the_whole_summary_and_no_way_to_change_it(page, open_report):
    summary = consultation()
    summary.timeline, summary.themes[0].trend = Timeline("time", 1_772_409_600, 86_400), [1, 9, 2]
    open_report(summary)
    bus = page.get_by_role("region", name="night bus")
    for words in ("1,200 texts · 60% · 900 distinct", "rising", "4 copies", "resident-12", "for 700"):
        expect(bus).to_contain_text(words)
    expect(bus.get_by_role("img")).to_have_accessible_name("Peak of 9 texts from 3 Mar 2026")
    for words in ("generated, not verbatim", "at 1:02:03", "mentioned in 640", "My cat is missing.", "invalid JSON"):
        expect(page.get_by_role("main")).to_contain_text(words)
    expect(page.locator(".menu")).to_have_count(0)


def test_a_quote_is_marked_by_code_points(page, open_report):
    open_report(summary_of([theme(1, "bus", 3, [quote("Keep 🚌 it.", "a", start=4)])]), a="😀𝒳😀 Keep 🚌 it. Thanks.")
    page.locator("blockquote").click()
    assert page.locator("mark").text_content() == "Keep 🚌 it."


def test_a_shortened_quote_is_marked_around_its_cuts(page, open_report):
    said = quote("The bins […] overflow.", "a", verbatim=False, notes={"cuts": [[8, 17]]})
    said.end = 27
    open_report(summary_of([theme(1, "bins", 3, [said])]), a="The bins, as ever overflow. Yes.")
    page.locator("blockquote").click()
    expect(page.locator("mark")).to_have_text(["The bins", "overflow."])


def test_a_text_that_no_longer_holds_its_quote_is_not_marked(page, open_report):
    open_report(summary_of([theme(1, "bus", 3, [quote("Keep the bus.", "a")])]), a="Scrap the bus.")
    page.locator("blockquote").click()
    expect(page.get_by_role("dialog")).to_contain_text("has changed")
    expect(page.locator("mark")).to_have_count(0)


def test_markup_stays_text(page, open_report):
    words = "</script></noscript></title><!--<img src=x><i>slanted</i>"
    open_report(everywhere(words), **{words: words})
    page.locator("blockquote").first.click()
    expect(page.locator("mark")).to_have_text(words)
    expect(page.locator("img, i")).to_have_count(0)


def test_streams_answers_and_search(page, open_report):
    answer = summary_of([], [quote("Buses are late.", "a")], query="buses")
    open_report(consultation(), answer, b1="Keep the night bus. Nurses (and I) need it.")
    page.get_by_role("searchbox").fill("NURSES (and")
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_have_text(["Nurses", "(and"])
    page.get_by_role("button", name="Close").click()
    page.get_by_label("Report").select_option(index=1)
    expect(page.locator("blockquote")).to_have_text("Buses are late.")


def test_it_fits_a_phone_and_reads_right_to_left(page, open_report):
    page.set_viewport_size({"width": 320, "height": 640})
    open_report(everywhere("الحافلة متأخرة " + "w" * 200))
    expect(page.locator("blockquote").first).to_have_css("direction", "rtl")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
