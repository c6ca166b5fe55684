"""The NoDAPL report's stages together, with a real model and a real browser."""

import json
import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.page.conftest import QUIET
from whisk_core import Whisk, summarize
from whisk_schemas.errors import WhiskError

MODEL = "google-t5/t5-small"
NOTICE = "This website uses cookies to improve the bus timetable experience."
STORY = (
    "The Millbrook council voted on Tuesday to close the old river bridge for repairs. Engineers found deep cracks in "
    "two of its supports after the winter floods. The work will cost $4 million and is expected to take nine months. "
    "Buses will use the ring road in the meantime, which adds twenty minutes to each journey."
)


def web_archive(pages):
    records = []
    for number, text in enumerate(pages):
        html = f"<html><body><nav>Home News Contact</nav><article><p>{text}</p></article></body></html>"
        response = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{html}"
        records.append(
            f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: http://example.org/{number}\r\n"
            f"WARC-Record-ID: <urn:page:{number}>\r\nContent-Type: application/http; msgtype=response\r\n"
            f"Content-Length: {len(response)}\r\n\r\n{response}\r\n\r\n"
        )
    return "".join(records).encode()


def test_from_a_web_archive_to_a_summary(whisk, write, comments, tmp_path):
    labelled = write("labelled.jsonl", [{"text": row["text"], "label": row["kind"] == "bus"} for row in comments])
    whisk("train", "filter", labelled, "--output", tmp_path / "filter.json")
    pages = [f"{row['text']} {NOTICE}" for row in comments[::2]] + [row["text"] for row in comments[1::2]]
    (tmp_path / "crawl.warc").write_bytes(web_archive([*pages, pages[0], NOTICE]))
    flags = ("--method", "nodapl", "--filter", tmp_path / "filter.json", "--format", "json")
    summary = json.loads(whisk("summarize", tmp_path / "crawl.warc", *flags))
    assert (summary["counts"]["themed"], summary["rejections"]) == (31, {"irrelevant": 30})
    assert summary["summary"]
    assert all("bus" in quote["text"] and "cookies" not in quote["text"] for quote in summary["summary"])


def test_generated_sentences_are_marked_and_lead_to_their_source():
    summary = summarize([STORY], ["story"], method="abstractive", generator=MODEL)
    assert "$4 million" in " ".join(quote.text for quote in summary.summary)
    assert sum(len(quote.text) for quote in summary.summary) < len(STORY)
    assert summarize([STORY], ["story"], method="abstractive") == summary
    for quote in summary.summary:
        assert (quote.verbatim, quote.id, quote.start, quote.end) == (False, "story", 0, len(STORY))
        assert quote.notes == {"generated": MODEL, "sources": ["story"]}


def test_the_pipeline_pools_generated_and_quoted_sentences():
    aside = (
        "The old bridge, which my aunt sketched in purple crayon while eating pickled walnuts, will close for repairs. "
    )
    texts = [aside + STORY, "Repairs to the old river bridge worry shops.", "Why close the river bridge in summer?"]
    quotes = summarize(texts, method="nodapl", generator=MODEL, entity_weight=0).summary
    assert {quote.verbatim for quote in quotes} == {True, False}
    assert all(quote.text == texts[int(quote.id) - 1][quote.start : quote.end] for quote in quotes if quote.verbatim)


def test_a_folder_without_a_model_is_explained(tmp_path):
    with pytest.raises(WhiskError, match=r"cannot load the generator.*config\.json"):
        Whisk(method="abstractive", generator=str(tmp_path))


def test_topics_can_be_browsed(whisk, write, comments, tmp_path):
    hostile = "</script><img src=x onerror='document.title=1'> "
    texts = write("texts.jsonl", [row | {"text": hostile + row["text"]} for row in comments])
    (tmp_path / "topics.html").write_text(whisk("topics", texts, "--themes", 2), encoding="utf-8")
    with sync_playwright() as playwright:
        path = os.environ.get("CHROMIUM") or shutil.which("chromium")
        page = playwright.chromium.launch(executable_path=path, args=QUIET).new_page()
        page.goto((tmp_path / "topics.html").as_uri())
        assert page.locator("circle").count() == 2
        for word in ("bus", "library"):
            page.get_by_role("button", name=word).click()
            assert page.locator(".word").first.inner_text() == word
            assert all(word in text and hostile in text for text in page.locator("blockquote").all_inner_texts())
        frequent = page.locator(".word").all_inner_texts()
        page.locator("#relevance").fill("0")
        assert page.locator(".word").all_inner_texts() != frequent
        assert (page.title(), page.locator("img").count()) == ("Topics", 0)


def test_a_form_letter_is_one_typical_text_of_its_topic(whisk, write):
    letter = "I ask the council to keep the night bus, which takes passengers to the station. Yours, resident-{}"
    texts = write("texts.jsonl", [{"text": "Fares are high."}, *({"text": letter.format(n)} for n in range(9))])
    page = whisk("topics", texts, "--themes", 1)
    assert (page.count("I ask the council"), page.count("Fares are high.")) == (1, 1)
