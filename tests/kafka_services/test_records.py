"""The parts that need no broker."""

import json
import random
from collections import defaultdict
from types import SimpleNamespace

import msgpack
import msgspec
import pytest

from tests.kafka_services.comments import comments
from whisk_schemas import wire
from whisk_schemas.inputs import MAX_ID_CHARACTERS, Texts
from whisk_schemas.published import Placement, Placements
from whisk_schemas.settings import Settings
from whisk_schemas.summary import Counts, Quote, Summary, Theme
from whisk_schemas.transport import Batch
from whisk_services.clusterer.marks import Marks
from whisk_services.clusterer.outputs import fitted
from whisk_services.kafka.topics import MAX_VALUE_BYTES
from whisk_services.preprocessor.batching import batches
from whisk_services.preprocessor.inputs import read_inputs
from whisk_services.publisher.fitting import shortened
from whisk_services.readers import ReadOptions


def messages_of(values):
    return [
        SimpleNamespace(topic="t", partition=0, offset=3 * number, timestamp=0, headers=[], value=value)
        for number, value in enumerate(values)
    ]


def inputs_of(*values):
    return [record for _, record in read_inputs(messages_of(values), ReadOptions(), None)]


@pytest.mark.parametrize("seed", range(8))
def test_replays_cut_anywhere_count_each_text_and_rejection_once(seed):
    chance, values, texts, rejections = random.Random(seed), [], defaultdict(list), defaultdict(int)
    for text in comments(80):
        stream, kind = chance.choice("ab"), chance.random()
        row = {"stream": stream, "id": text.id, "text": text.text}
        if kind < 0.1:
            row["text"] = 5
        elif kind < 0.2:
            row["id"] = "x" * (MAX_ID_CHARACTERS + 1)
        else:
            texts[stream].append(text.id)
        rejections[stream] += kind < 0.2
        values.append(json.dumps(row).encode())
    messages, marks, pieces, reached = messages_of(values), Marks({}), {}, 0
    counted, refused = defaultdict(list), defaultdict(int)
    while reached < len(messages):
        start = chance.randint(max(0, reached - 15), reached)
        fetch = messages[start : start + chance.randint(1, 20)]
        reached = max(reached, start + len(fetch))
        for batch, _, _ in batches(read_inputs(fetch, ReadOptions(), None), "t/0", Settings()):
            if unseen := marks.unseen(wire.decode(wire.encode(batch), Batch), Settings()):
                counted[batch.stream] += [text.id for text in unseen.batch.texts]
                refused[batch.stream] += len(unseen.batch.rejected)
        pieces |= marks.changed_pieces()
        marks = Marks(pieces)
    assert (counted, refused) == (texts, rejections)


@pytest.mark.parametrize(
    "value",
    [
        b'{"id": 7, "text": "Hi", "stars": 4}',
        b'\xef\xbb\xbf{\r\n "id": "7",\r\n "text": "Hi",\r\n "stars": 4\r\n}\r\n',
        b'[{"id": 7, "text": "Hi", "stars": 4, "score": NaN}]',
        msgpack.packb({"id": 7, "text": "Hi", "stars": 4, "when": msgpack.ExtType(9, b"?")}),
    ],
)
def test_forms_of_a_plain_text(value):
    ((text,),) = (each.texts for each in inputs_of(value))
    assert (text.id, text.text, text.meta) == ("7", "Hi", {"stars": 4})


def test_any_bytes_give_texts_or_rejections_that_can_be_sent_and_published():
    chance = random.Random(0)
    row = {"text": "Hi \U0001f44d", "id": 1, "time": 1e9, "stream": "s", "meta": {"a": [1, {"b": 2**63}]}, "n": None}
    seeds = [json.dumps(row).encode(), msgpack.packb(row), msgpack.packb([row, {1: row}, {"text": "a", 2: {3: 4}}])]
    values = [b'{"text": "\\ud83d", "n": 1' + b"0" * 40 + b"}", b"\x81\xa1a" * 5000 + b"\x01", b"{}", b"null"]
    for _ in range(3000):
        value = bytearray(chance.choice(seeds))
        for _ in range(chance.randint(0, 3)):
            value[chance.randrange(len(value))] = chance.randrange(256)
        values.append(bytes(value))
    together = inputs_of(*values)
    assert len(together) >= len(values) - 5  # an empty array holds nothing
    for record in together:
        assert wire.decode(wire.encode(record), Texts) == record
        msgspec.json.encode(record)

    def essence(records):
        return [(each.stream, each.texts, [why.reason for why in each.rejected]) for each in records]

    assert essence(together) == essence(record for value in values for record in inputs_of(value))


@pytest.mark.parametrize(("themes", "length", "all_themes_stay"), [(30, 50_000, True), (20_000, 50, False)])
def test_a_shortened_summary_fits(themes, length, all_themes_stay):
    quotes = [Quote("é" * length, "1", 0, length, 0, 1)] * 3
    listed = [Theme(number, f"label {number}", 1, 1, 1, quotes) for number in range(themes)]
    content = shortened(Summary("s", None, 4, Counts(themes, themes), listed, quotes), MAX_VALUE_BYTES)
    short = msgspec.json.decode(content, type=Summary)
    assert len(content) <= MAX_VALUE_BYTES and json.loads(content)["truncated"]
    assert short.counts.received == themes and short.themes[0].id == 0
    assert (len(short.themes) == themes) == all_themes_stay


def test_assignments_with_long_ids_are_split_to_fit():
    texts = [Placement(seq, f"{seq:é>{MAX_ID_CHARACTERS}}", 1) for seq in range(1000)]
    records = list(fitted(Placements("s", texts)))
    assert max(map(len, records)) <= MAX_VALUE_BYTES
    assert sorted(text["seq"] for record in records for text in json.loads(record)["texts"]) == list(range(1000))


def test_a_batch_that_overtakes_an_undelivered_one_waits_for_the_replay():
    messages = messages_of([b'{"text": "first"}', b'{"text": "second"}'])
    messages[1].timestamp = 60_000
    first, second = (each for each, _, _ in batches(read_inputs(messages, ReadOptions(), None), "t/0", Settings()))
    marks = Marks({})
    taken = [marks.unseen(each, Settings()) for each in (second, first, second)]
    assert [each and each.batch.texts[0].text for each in taken] == [None, "first", "second"]
