"""`whisk pullquotes` and `whisk models`."""

import csv
import hashlib
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import nltk
import pytest

from tests.graph.samples import needs_models
from tests.page.conftest import browser, page  # noqa: F401
from whisk_core.tagging import MODELS
from whisk_services.cli.main import main

# Invented, and long enough for table 5.2.
FARES = [
    f"{who} tell us that ferry fares doubled and that nobody in the capital has noticed it at all."
    for who in ("Farmers", "Nurses", "Pupils", "Traders", "Anglers")
]
DREDGING = [
    f"Harbour dredging is {verb} by all of us who have been there, and it has been so for long."
    for verb in ("wanted", "feared", "awaited", "funded", "backed")
]


@pytest.fixture
def pullquotes(tmp_path, capsys):
    def run(header, rows, *flags):
        with open(tmp_path / "hearing.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
        status = main(["pullquotes", str(tmp_path / "hearing.csv"), *flags])
        output = capsys.readouterr()
        return output.err if status else output.out

    return run


@pytest.mark.parametrize(
    ("header", "cells", "flags"),
    [
        (["speaker", "stance", "position"], ["Speaker 1", "For", "3725"], []),
        (["first", "last", "alignment", "time"], ["Speaker", "1", "For", "3725"], []),
        (["Speaker", "Position", "Start time"], ["Speaker 1", "For", "1:02:05"], []),
        (
            ["speaker", "vote", "mark"],
            ["Speaker 1", "For", "62:05"],
            ["--stance-column=vote", "--position-column=mark"],
        ),
    ],
)
def test_lines_credit_the_speaker_stance_and_position(pullquotes, header, cells, flags):
    lines = pullquotes([*header, "text"], [[*cells, text] for text in FARES], "--no-fallback", *flags).splitlines()
    assert lines and set(lines) <= {f"{text} — Speaker 1 · For · at 1:02:05" for text in FARES}


@needs_models
def test_a_preset_brings_its_own_method(pullquotes):
    assert pullquotes(["text"], [[text] for text in FARES], "--preset", "spork-paper").splitlines()[0] in FARES


def test_an_unknown_column_is_named_with_those_there_are(pullquotes):
    error = pullquotes(["text", "vote"], [[FARES[0], "For"]], "--stance-column", "side")
    assert "no column 'side'" in error and "vote" in error


def test_the_csv_says_which_graph_and_selection_chose_each_quote(pullquotes):
    """Lifeboat and crews are always close but only once side by side, so the numeric graph misses them."""
    apart = [
        f"Lifeboat {word} crews are what all of us who have been there have had up to now."
        for word in ("and", "aid", "day", "sea", "oar")
    ]
    rows = [["=1+1", text] for text in FARES + apart]
    found = list(csv.DictReader(io.StringIO(pullquotes(["speaker", "text"], rows, "--format=csv", "--no-fallback"))))
    (lifeboat,) = (row for row in found if row["quote"] in apart)
    flags = [lifeboat[f"{graph}_top_scores"] for graph in ("pri", "sentence", "numeric")]
    assert (flags, lifeboat["pri_round_robin"], lifeboat["speaker"]) == (["1", "1", "0"], "1", "'=1+1")
    assert any(row["numeric_round_robin"] == "1" for row in found if row["quote"] in FARES)


def test_at_most_ten_quotes_are_pulled_and_a_short_hearing_has_some(pullquotes):
    rows = [[f"{text[:-1]}{ending}"] for text in FARES + DREDGING for ending in (".", " now.")]
    assert len(pullquotes(["text"], rows).splitlines()) == 10
    assert pullquotes(["text"], [["Fix the \x1b[2Jbridge."]]) == "Fix the \ufffd[2Jbridge.\n"


def test_the_carousel_turns_and_keeps_text_as_text(pullquotes, page, tmp_path):  # noqa: F811
    name = "<img src=x onerror=alert(1)>"
    rows = [[name, "75", "https://video.example/1", text] for text in FARES]
    rows += [[name, "75", "javascript:alert(1)", text] for text in DREDGING]
    html = pullquotes(["speaker", "position", "video", "text"], rows, "--format", "html", "--markup", "none")
    (tmp_path / "quotes.html").write_text(html, encoding="utf-8")
    page.clock.install()
    page.goto((tmp_path / "quotes.html").as_uri())
    shown = page.locator("figure:visible")
    first = shown.inner_text()
    assert name in first and "at 0:01:15" in first
    assert {link.get_attribute("href") for link in page.locator("a").all()} == {"https://video.example/1#t=75"}
    page.get_by_role("button", name="Previous").click()
    assert shown.inner_text() != first and page.locator(".place").inner_text() == "10 of 10"
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(13_000)
    assert shown.inner_text() == first


def whisk(home, *arguments):
    """The command for someone who has no models."""
    environment = os.environ | {"HOME": str(home), "NLTK_DATA": str(home)}
    return subprocess.run(
        [Path(sys.executable).with_name("whisk"), *arguments], env=environment, capture_output=True, text=True
    )


def test_a_missing_model_gives_one_line_with_the_command(tmp_path):
    (tmp_path / "texts.jsonl").write_text('{"text": "Fix the bridge."}\n')
    result = whisk(tmp_path, "summarize", tmp_path / "texts.jsonl", "--preset", "table-5.2")
    assert result.returncode == 2
    assert result.stderr.splitlines() == [
        "whisk: error: the tokenizer model is not installed; get it with: whisk models install"
    ]


def test_a_failed_install_says_why_and_what_else_to_do(tmp_path):
    result = whisk(tmp_path, "models", "install", "--index", (tmp_path / "index.xml").as_uri())
    assert result.returncode == 2
    assert "could not install the tagger model" in result.stderr and str(tmp_path) in result.stderr


@needs_models
def test_models_install_from_a_mirror(tmp_path):
    packages = ""
    for model, kind in zip(MODELS.values(), ("taggers", "tokenizers"), strict=True):
        folder = Path(nltk.data.find(f"{kind}/{model.package}/").path)
        archive = Path(shutil.make_archive(tmp_path / "mirror" / model.package, "zip", folder.parent, model.package))
        unzipped = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
        content = archive.read_bytes()
        packages += f"""<package id="{model.package}" url="{archive.as_uri()}" subdir="{kind}" unzip="1"
            size="{len(content)}" unzipped_size="{unzipped}" checksum="{hashlib.md5(content).hexdigest()}"
            sha256_checksum="{hashlib.sha256(content).hexdigest()}"/>"""
    index = tmp_path / "mirror/index.xml"
    index.write_text(f"<nltk_data><packages>{packages}</packages><collections/></nltk_data>")
    result = whisk(tmp_path, "models", "install", "--index", index.as_uri())
    assert result.returncode == 0, result.stderr
    assert [line.split()[:2] for line in result.stdout.splitlines()] == [[name, "installed"] for name in MODELS]
