import json
import random

import msgspec
import pytest

from whisk_schemas.inputs import Text
from whisk_services.readers import ReadOptions, opening, read_json_lines, read_mappings


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_native_fields(read_file):
    row = {"id": 7, "text": " <b>Fix</b> &amp; go ", "author": "resident-1", "time": "2024-01-02T03:04:05+01:00"}
    row |= {"score": 3, "parent": 6.0, "stream": "roads", "rating": 2, "place": {"ward": "North"}, "raw": "x" * 999}
    result = read_file("a.jsonl", lines(row | {"meta": {"stance": "for"}}))
    meta = {"rating": 2, "place.ward": "North", "stance": "for"}
    assert result.texts == [Text(" <b>Fix</b> &amp; go ", "7", "resident-1", 1704161045.0, 3.0, "6", meta)]
    assert list(result.streams) == ["roads"]


def test_streams_keep_their_order_and_can_be_overridden(read_file):
    content = lines(*({"text": str(n), "stream": "ab"[n % 2]} for n in range(4)), {"text": "4"})
    assert read_file("a.jsonl", content).streams == {"a": ["0", "2"], "b": ["1", "3"], "default": ["4"]}
    assert read_file("a.jsonl", content, stream="all").streams == {"all": list("01234")}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "cut', "not JSON"),
        (b"[1, 2]", "not an object"),
        (b'{"id": 1}', "no 'text' field, only 'id'"),
        (b'{"text": 5}', "not a string"),
        (b'{"text": {"a": "b"}}', "not a string"),
        (b'{"text": "caf\xe9"}', "not UTF-8"),
        (b"[" * 100_000, "nested"),
        (b'{"text": "a", "n": ' + b"9" * 9000 + b"}", "digits"),
        (b'{"text": "' + b"a" * (17 << 20) + b'"}', "over 16 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_is_named_and_costs_no_other(read_file, line, cause):
    result = read_file("a.jsonl", b'{"text": "a", "stream": "s"}\n\n' + line + b'\n{"text": "b", "stream": "s"}')
    [rejection] = result.rejected
    assert result.streams == {"s": ["a", "b"]}
    assert "a.jsonl, line 3" in rejection.detail
    assert cause in rejection.detail


def test_a_broken_first_line_does_not_hide_the_format(read_file):
    for first in ('{"text": "cut', "exported today"):
        result = read_file("a", first + "\n" + lines(*[{"text": "a"}] * 5))
        assert (result.words, len(result.rejected)) == (["a"] * 5, 1)


def test_odd_values_reach_later_stages_safely(read_file):
    content = '{"text": "a\\ud83d", "id": 1e999, "time": 1e300, "score": NaN, "n": 1' + "0" * 30 + ', "\\udc00": 1}\n'
    content += '{"text": NaN, "score": 1' + "0" * 400 + ', "time": "soon", "x": Infinity}\n{"text": null}'
    result = read_file("a.jsonl", content)
    assert result.words == ["a\ufffd", "", ""]
    assert result.all("time") == result.all("score") == [None] * 3
    assert result.texts[1].meta["time"] == "soon"
    for codec in (msgspec.json, msgspec.msgpack):
        assert codec.decode(codec.encode(result.texts), type=list[Text]) == result.texts


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_as_editors_save_it(read_file, encoding, end):
    assert read_file("a.jsonl", f'{{"text": "café"}}{end}{{"text": "b"}}'.encode(encoding)).words == ["café", "b"]


def test_other_names_for_fields(read_file):
    rows = [{"review_id": f"r{n}", "reviewText": "Broke in a week.", "user": {"name": f"u{n}"}} for n in range(3)]
    assert read_file("a.jsonl", lines(*rows)).texts[1] == Text("Broke in a week.", "r1", "u1")
    row = {"text": "a", "username": "u", "created_at": 1700000000000}
    assert read_file("a.jsonl", lines(row)).texts == [Text("a", None, "u", 1.7e9)]


def test_metadata_is_bounded(read_file):
    rows = [{"text": "a"} | {f"{n}-{k}": k for k in range(100)} for n in range(300)]
    result = read_file("a.jsonl", lines(*rows))
    assert len(result.texts) == 300
    assert len(result.texts[0].meta) == 64


def test_the_result_does_not_depend_on_where_blocks_are_cut(monkeypatch):
    rng = random.Random(1)
    values = [None, "", "7", 7, 7.5, True, "2024-01-01", [1], ["a"], {"a": 1}, "é\n", 10**30, float("nan")]
    keys = ["text", "id", "author", "time", "score", "parent", "meta", "other"]
    rows = [{"text": "a"} | {key: rng.choice(values) for key in rng.sample(keys, 3)} for _ in range(400)]

    def outcome():
        batches = read_json_lines(lines(*rows).encode(), ReadOptions(), "body")
        return [text for batch in batches for text in batch.texts], [r for batch in batches for r in batch.rejected]

    texts, rejected = outcome()
    assert len(texts) + len(rejected) == 400
    singly = [batch for row in rows for batch in read_mappings([row], ReadOptions(), str)]
    assert [text for batch in singly for text in batch.texts] == texts
    for size in (7, 300):
        monkeypatch.setattr(opening, "BLOCK_BYTES", size)
        assert outcome()[0] == texts
        assert {each.detail for each in outcome()[1]} == {each.detail for each in rejected}


def test_plain_blocks_give_what_any_other_would(read_file, monkeypatch):
    rows = [{"id": str(n), "text": f"bus {n}"} for n in range(60)]
    rows[20] |= {"id": ""}
    rows[30] |= {"ward": "North", "time": 1700000000000}
    content = lines(*rows[:50]) + "oops\n" + lines(*rows[50:])
    whole = read_file("a.jsonl", content)
    monkeypatch.setattr(opening, "BLOCK_BYTES", 100)
    pieces = read_file("a.jsonl", content)
    assert len(set(map(type, pieces.texts))) == 2
    assert msgspec.msgpack.encode(pieces.texts) == msgspec.msgpack.encode(whole.texts)
    assert pieces.rejected == whole.rejected
