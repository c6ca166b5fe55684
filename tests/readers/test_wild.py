"""Public files as their makers saved them, where they are at hand."""

from pathlib import Path

import pytest

from whisk_services.readers import ReadOptions, read_upload

WILD = Path(__file__).resolve().parents[3] / "shared" / "data" / "wild"
pytestmark = pytest.mark.skipif(not WILD.is_dir(), reason="the public files are not here")

ALL = "id author time score parent"
POLIS = "id author time score"
READINGS = {  # texts, those with words, and the fields that are filled
    "reddit-thread.json": (361, 352, ALL),
    "RC_2006-01.bz2": (3666, 3194, ALL),
    "polis-comments-en.csv": (896, 896, POLIS),
    "polis-comments-de.csv": (522, 522, POLIS),
    "polis-comments-zh.csv": (197, 197, POLIS),
    "zoom-meeting.vtt": (124, 124, "author"),
    "slack-channel-day.json": (45, 42, "id author time"),
    "youtube-comments.csv": (1419, 1419, "author time score"),
    "regulations-gov-api.json": (136, 136, "id author time"),
    "regulations-gov-excel-mac.csv": (430, 430, "id time"),
    "play-store-reviews.csv": (652, 652, "id time score"),
    "semicolon-reviews-fr.csv": (295, 72, "author"),
    "cp1252-tweets.csv": (889, 889, ALL),
    "survey-open-answers.xlsx": (2000, 1488, "time"),
    "news-hu.warc.gz": (10, 10, "id author time"),
    "news-bbc.warc": (1, 1, "id author time"),
    "hearing-transcript.txt": (757, 757, "author"),
}


@pytest.mark.parametrize("name", READINGS)
def test_right_reading_from_disk_and_upload(read_path, name):
    result = read_path(WILD / name)
    real = sum(words.strip() not in ("", "[deleted]") for words in result.words)
    filled = " ".join(field for field in ALL.split() if any(value is not None for value in result.all(field)))
    assert (len(result.texts), real, filled) == READINGS[name]
    assert result.rejected == []
    with (WILD / name).open("rb") as file:
        assert list(read_upload(file, name, ReadOptions())) == result.batches


def test_details(read_path):
    thread = read_path(WILD / "reddit-thread.json")
    assert set(thread.all("parent")) - {None} <= set(thread.all("id"))
    assert sum(not words.isascii() for words in read_path(WILD / "cp1252-tweets.csv").words) == 186
    assert not any("<br" in words or "&#" in words for words in read_path(WILD / "regulations-gov-api.json").words)
    assert len(set(read_path(WILD / "hearing-transcript.txt").all("author"))) == 29
    assert len(set(read_path(WILD / "zoom-meeting.vtt").all("author"))) == 20
    assert [name.split()[4] for name in read_path(WILD / "survey-open-answers.xlsx").streams] == ["best", "least"]
    [article] = read_path(WILD / "news-bbc.warc").words
    assert "Windhoek" in article
    assert "RELATED BBC SITES" not in article


def test_subtitles_are_joined_across_cues(read_path):
    result = read_path(WILD / "documentary.srt")
    positions = [meta["position"] for meta in result.all("meta")]
    assert 100 < len(positions) < 800
    assert positions == sorted(positions)
    assert set(result.all("author")) == {None}
