"""The page, against a real `whisk serve`."""

import re
from pathlib import Path
from urllib.parse import quote as escaped
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.server.live import Server, comments, theme_of

EXAMPLE = Path(__file__).parents[2] / "examples" / "town-plan.csv"


@pytest.fixture
def stream(page, server, request):
    """An open stream of 60 comments on three topics, under a name that needs escaping."""
    name = f"{request.node.name} / ü?#"
    server.post(name, comments())
    server.summary(name)
    page.goto(f"{server.url}/#{urlencode({'stream': name})}")
    expect(page.locator(".tally")).to_contain_text("60 texts, 3 themes")
    return name


def card_of(page, server, stream, topic):
    return page.locator(f"#theme-{theme_of(server.summary(stream), topic)['id']}")


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def choose(card, action):
    card.get_by_label("Change this theme").click()
    press(card, action)


def grow_smallest_theme(server, stream):
    topic = server.summary(stream)["themes"][-1]["quotes"][0]["id"].partition("-")[0]
    more = [row for row in comments(prefix="more-") if topic in row["id"]]
    server.post(stream, [row | {"text": f"Frankly, {row['text']} Sort it out."} for row in more[:8]])


def drop(page, name, content):
    script = "([name, content]) => { const d = new DataTransfer(); d.items.add(new File([content], name)); return d }"
    page.dispatch_event("body", "drop", {"dataTransfer": page.evaluate_handle(script, [name, content])})


def test_a_chosen_file_becomes_themes_and_an_export(page, server, stream, tmp_path):
    with page.expect_file_chooser() as chooser:
        press(page, "Open a file")
    chooser.value.set_files(EXAMPLE)
    expect(page.locator("h1")).to_have_text("town-plan")
    expect(page.locator(".tally")).to_contain_text("288 texts")
    themes = server.summary("town-plan")["themes"]
    expect(page.locator(".overview .count")).to_have_text([str(theme["count"]) for theme in themes])

    page.get_by_text("Export", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Web page").click()
    download.value.save_as(tmp_path / "export.html")
    page.goto((tmp_path / "export.html").as_uri())
    page.locator("blockquote").first.click()
    expect(page.locator("mark")).to_have_text(themes[0]["quotes"][0]["text"])


def test_a_file_dropped_twice_is_two_streams_and_a_bad_one_is_explained(page, stream):
    for name in ("notes", "notes 2"):
        drop(page, "notes.txt", "Fix the bridge.\n")
        expect(page.locator("h1")).to_have_text(name)
        expect(page.locator(".tally")).to_contain_text("1 text,")
        expect(page.locator("blockquote")).to_have_text("Fix the bridge.")
    drop(page, "codes.csv", "left,right\n11,12\n13,14\n")
    page.get_by_label("Column", exact=True).fill("right")
    press(page, "Read the file")
    expect(page.locator(".notice")).to_contain_text("2 texts added")
    drop(page, "broken.xlsx", "PK\x03\x04 not a workbook")
    expect(page.locator(".notice.problem")).to_contain_text("broken.xlsx")


def test_a_quote_opens_and_closes_by_keyboard(page, stream):
    source = page.locator(".quote button").first
    source.focus()
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_have_text(page.locator("blockquote").first.text_content())
    expect(page.locator(".facts")).to_contain_text("area")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(source).to_be_focused()


def test_drill_down_pages_searches_and_deletes(page, server, stream):
    server.post(stream, [row for row in comments(40, "more-") if "bus" in row["id"]])
    press(card_of(page, server, stream, "bus"), "Read all 60 texts")
    texts = page.locator(".texts li")
    expect(texts).to_have_count(50)
    press(page, "Show more")
    expect(texts).to_have_count(60)
    page.get_by_role("searchbox", name="Search these texts").fill("fares sundays")
    page.keyboard.press("Enter")
    expect(texts).to_have_count(1)
    texts.get_by_role("button").click()
    press(page, "Delete text")
    press(page, "Delete")
    expect(texts).to_have_count(0)
    assert server.summary(stream)["counts"]["received"] == 99


def test_a_question_is_answered_with_quotes_that_can_be_checked(page, stream):
    page.get_by_role("searchbox").fill("rubbish collection")
    page.keyboard.press("Enter")
    first = page.locator(".answer blockquote").first
    expect(first).to_contain_text(re.compile("rubbish", re.IGNORECASE))
    first.click()
    expect(page.locator(".whole-text mark")).to_have_text(first.text_content())
    press(page, "Back")
    expect(first).to_be_visible()


def test_a_breakdown_follows_the_stream(page, server, stream):
    page.get_by_label("Break down by").select_option("area")
    legend = card_of(page, server, stream, "bus").locator(".legend li")
    expect(legend).to_have_text(["north 15", "south 5"])
    server.post(stream, [{"text": "The night bus is always late today.", "area": "east"}])
    expect(legend).to_have_text(["east 1", "north 15", "south 5"])


def test_themes_are_renamed_hidden_and_merged(page, server, stream):
    bus, bins, trees = (card_of(page, server, stream, topic) for topic in ("bus", "bins", "trees"))
    choose(bus, "Rename…")
    page.keyboard.type("Transport\n")
    expect(bus.locator(".label")).to_have_text("Transport")
    choose(trees, "Hide")
    expect(trees).to_have_count(0)
    press(page, "Show")
    expect(trees).to_be_visible()
    choose(bins, "Merge into…")
    page.get_by_label("Merge into").select_option(label="Transport (20)")
    press(page, "Merge")
    expect(bus).to_contain_text("40 texts")
    expect(bins).to_have_count(0)


def test_quotes_are_pinned_and_rejected(page, server, stream):
    bus = card_of(page, server, stream, "bus")
    bus.locator("blockquote").last.click()
    press(page, "Pin quote")
    expect(bus.locator(".quote").first).to_contain_text("pinned")
    unwanted = bus.locator("blockquote").last.text_content()
    bus.locator("blockquote").last.click()
    press(page, "Reject quote")
    press(page, "Reject")
    expect(bus).not_to_contain_text(unwanted)


def test_selected_words_are_pinned_by_code_points(page, server, stream):
    server.post(stream, [{"id": "new", "text": "🚌🚌 Our bus route needs more buses, honestly."}])
    bus = card_of(page, server, stream, "bus")
    press(bus, "Read all 21 texts")
    page.locator(".texts button").first.click()
    page.locator(".whole-text").evaluate("({firstChild: n}) => getSelection().setBaseAndExtent(n, 5, n, 18)")
    press(page, "Pin as a quote")
    expect(bus.locator("blockquote").first).to_have_text("Our bus route")


def test_counts_move_under_a_reader_while_words_order_and_focus_stay(page, server, stream):
    id = page.locator("[id^=theme-]").last.get_attribute("id")
    last = page.locator(f"#{id}")
    last.locator(".quote button").first.focus()
    page.keyboard.press("Shift")
    words = last.locator("blockquote")
    before, place = words.all_text_contents(), last.bounding_box()["y"]
    grow_smallest_theme(server, stream)

    expect(page.locator(".tally")).to_contain_text("68 texts")
    assert words.all_text_contents() == before
    assert last.bounding_box()["y"] == pytest.approx(place, abs=1)
    expect(last.locator(".quote button").first).to_be_focused()
    page.locator(".catch-up").click()
    expect(page.locator(".card").first).to_have_id(id)


def test_the_order_catches_up_after_a_pause(page, server, stream):
    page.clock.install()
    page.reload()
    id = page.locator("[id^=theme-]").last.get_attribute("id")
    page.mouse.move(700, 400)
    grow_smallest_theme(server, stream)
    expect(page.locator(".catch-up")).to_be_visible()
    page.clock.fast_forward(25_000)
    expect(page.locator(".card").first).to_have_id(id)


def test_a_text_deleted_elsewhere_leaves_the_page_even_under_a_reader(page, server, stream):
    page.mouse.move(700, 400)
    quote = server.summary(stream)["themes"][0]["quotes"][0]
    expect(page.get_by_text(f"id {quote['id']}", exact=True).first).to_be_visible()
    server.ok("DELETE", f"/streams/{escaped(stream, safe='')}/texts/{quote['id']}")
    expect(page.locator(".tally")).to_contain_text("59 texts")
    expect(page.get_by_text(f"id {quote['id']}", exact=True)).to_have_count(0)


def test_a_stream_is_deleted(page, server, stream):
    page.get_by_label("Change this stream").click()
    press(page, "Delete this stream…")
    press(page, "Delete")
    expect(page.get_by_role("option", name=stream)).to_have_count(0)
    assert stream not in [each["stream"] for each in server.get("/streams")["streams"]]


def test_a_token_is_asked_for_and_a_lost_server_is_noticed(page, tmp_path):
    server = Server(tmp_path / "data", "--token", "a-long+enough/token")
    try:
        page.goto(server.url)
        page.get_by_label("Token").fill("wrong")
        press(page, "Open")
        expect(page.get_by_role("alert")).to_have_text("That is not the token.")
        page.get_by_label("Token").fill("a-long+enough/token")
        press(page, "Open")
        expect(page.get_by_role("button", name="Choose a file")).to_be_visible()
        server.request(
            "POST", "/streams/first/texts", {"text": "Hello."}, {"Authorization": "Bearer a-long+enough/token"}
        )
        expect(page.locator("blockquote")).to_have_text("Hello.")
    finally:
        server.kill()
    expect(page.locator(".connection")).to_have_text("Reconnecting…")
