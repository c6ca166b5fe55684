"""A data folder that the first release wrote, with invented texts. Never make `format-1.sqlite.gz` again.

It was served with `--words 40`. Theme 1 is renamed and has a pin, 2 is hidden and 3 has a rejected quote. The text
`bus-7` and the stream `gone` are deleted, and the server died before it had counted `late-0` to `late-2`.
"""

import gzip
from pathlib import Path

import pytest

from tests.server.live import Subscriber, comments


@pytest.fixture
def old(start, tmp_path):
    (tmp_path / "data").mkdir()
    frozen = Path(__file__).with_name("format-1.sqlite.gz")
    (tmp_path / "data/whisk.sqlite").write_bytes(gzip.decompress(frozen.read_bytes()))
    return start()


def check_steering(summary):
    themes = {theme["id"]: theme for theme in summary["themes"]}
    assert (themes[1]["label"], themes[1]["quotes"][0]["text"]) == ("Night buses", "The night bus is always late")
    assert themes[2]["hidden"]
    assert "bins-2" not in [quote["id"] for quote in themes[3]["quotes"] + summary["summary"]]


def test_it_opens_whole(old):
    summary = old.summary("town", "by=area")
    counts = {"received": 42, "themed": 39, "unthemed": 0, "empty": 1, "redelivered": 1, "rejected": 1}
    assert (summary["counts"], summary["version"]) == (counts, 7)
    assert {theme["id"]: theme["count"] for theme in summary["themes"]} == {1: 15, 2: 12, 3: 12}
    assert summary["themes"][-1]["breakdown"] == {"area": {"north": 9, "south": 3}}
    assert 0 < sum(len(quote["text"].split()) for quote in summary["summary"]) <= 40
    check_steering(summary)
    answers = [quote["id"] for quote in old.summary("town", "query=recycling+every+week")["summary"]]
    assert answers and "bins-2" not in answers

    texts = {text["id"]: text for text in old.get("/streams/town/texts?limit=100")["texts"]}
    for number, row in enumerate(comments(12)):
        if row["id"] != "bus-7":
            kept = texts.pop(row["id"])
            assert (kept["text"], kept["meta"]) == (row["text"], {"area": row["area"]})
            assert (kept["author"], kept["score"]) == (f"resident-{number % 9}", number % 5)
            assert (kept["time"], kept["theme"]) == (1_700_000_000 + 600 * number, (1, 3, 2)[number // 12])
    assert sorted(texts) == ["1", "blank", "late-0", "late-1", "late-2"]
    assert old.get("/streams/town/texts/1")["text"] == "Le bus de nuit est encore en retard. 🚌"
    assert [each["stream"] for each in old.get("/streams")["streams"]] == ["town"]
    assert old.get("/streams/town/fields")["fields"][0] == {"name": "area", "count": 35, "distinct": 2}
    with Subscriber(old, "town", "after=0") as subscriber:
        assert subscriber.next("theme")["number"] == 1


def test_it_goes_on(old, start):
    added = old.post("town", [comments(12)[0], {"text": "The night bus never came."}, *comments(5, "new-")])
    assert added["ids"][:3] == [None, "2", "new-bus-0"]
    old.ok("DELETE", "/streams/town/texts/1")
    assert b"encore en retard" not in old.stored_bytes()
    old.post("gone", comments(1))
    assert old.summary("gone")["version"] > 2
    old.kill()
    summary = start().summary("town")
    assert (summary["counts"]["received"], summary["counts"]["redelivered"]) == (58, 2)
    check_steering(summary)
