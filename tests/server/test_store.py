import random
import re
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from whisk_schemas.errors import FormatError, WhiskError
from whisk_schemas.inputs import Text
from whisk_schemas.stages import Assignments
from whisk_schemas.summary import Counts, Event, Summary
from whisk_services.store import Store
from whisk_services.store.writing import KEPT_EVENTS


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path) as opened:
        yield opened


def summary(version):
    return Summary("s", None, version, Counts(), [], [])


@pytest.mark.parametrize("seed", range(3))
def test_the_store_agrees_with_a_dictionary_and_keeps_no_trace_of_what_was_removed(store, tmp_path, seed):
    chance = random.Random(seed)
    model = {stream: {} for stream in "abc"}
    following = dict.fromkeys(model, 0)
    for _ in range(150):
        stream = chance.choice("abc")
        kept = model[stream]
        first = following[stream] + chance.choice([0, 0, 0, 5000])
        seqs = list(range(first, first + chance.randint(1, 80)))
        following[stream] = seqs[-1] + 1
        new = {seq: f"<{stream}{seq}>" * chance.choice([1, 5, 20, 40, 900]) for seq in seqs}
        kept |= {seq: [text, 0] for seq, text in new.items()}
        moved = seqs + chance.sample(sorted(kept.keys() - new.keys()), (len(kept) - len(new)) // 10)
        for seq in moved:
            kept[seq][1] = chance.randint(-1, 3)
        themes = np.array([kept[seq][1] for seq in moved])
        removed = chance.sample(sorted(kept), min(len(kept), chance.randint(0, 50)))
        with store.write() as transaction:
            for _delivery in range(2):
                texts = [Text(text, meta={"area": "north"}) for text in new.values()]
                transaction.add_texts(stream, np.array(seqs), [f"id{seq}" for seq in seqs], texts)
            transaction.assign(Assignments(stream, 0, np.array(moved), themes))
            transaction.put_pieces({(stream, str(seq)): text.encode() for seq, text in new.items() if seq % 5 == 0})
            transaction.put_pieces({(stream, str(seq)): None for seq in removed})
            transaction.remove_texts(stream, np.array(removed, np.int64))
            transaction.erase_traces(stream)
        for seq in removed:
            del kept[seq]

    with store.read() as reader:
        for stream, kept in model.items():
            found = reader.texts(stream, np.arange(following[stream]))
            assert {each.seq: [each.source.text, each.theme] for each in found} == kept
            assert reader.members(stream, 2).tolist() == [seq for seq, (_, theme) in kept.items() if theme == 2]
            assert len(reader.find(stream, [f"id{seq}" for seq in range(following[stream])])) == len(kept)
            assert reader.fields(stream, 10) == [("area", len(kept))]
    on_disk = set(re.findall(rb"<[abc]\d+>", b"".join(path.read_bytes() for path in tmp_path.iterdir())))
    expected = {f"<{stream}{seq}>".encode() for stream, kept in model.items() for seq in kept}
    assert on_disk <= expected
    assert len(on_disk) > 0.99 * len(expected)  # The end of a page can cut a mark in two.


def test_texts_may_come_in_any_order(store):
    seqs = random.Random(0).sample(range(300), 300)
    with store.write() as transaction:
        for part in np.array_split(np.array(seqs), 30):
            transaction.add_texts("s", part, list(map(str, part)), [Text(f"{seq} " * 300) for seq in part])
        assert [kept.source.id for kept in transaction.texts("s", np.arange(300))] == list(map(str, range(300)))


def test_ids_with_the_same_hash_are_told_apart(store):
    with store.write() as transaction:
        transaction.add_texts("s", np.arange(2), ["plumless", "buckeroo"], [Text("one"), Text("two")])
        assert transaction.text("s", "buckeroo").source.text == "two"


def test_a_failed_transaction_shows_nothing_and_tells_nobody(store):
    news = []
    store.watch(news.append)
    with pytest.raises(ZeroDivisionError), store.write() as transaction:
        transaction.put_summary(summary(1))
        with store.read() as reader:
            assert reader.streams() == []
        raise ZeroDivisionError
    with store.read() as reader:
        assert (reader.streams(), news) == ([], [])


def test_an_older_summary_never_replaces_a_newer(store):
    with store.write() as transaction:
        transaction.put_summary(summary(5))
        transaction.put_summary(summary(4))
        assert transaction.summary("s").version == 5


def test_only_the_latest_events_are_kept(store):
    with store.write() as transaction:
        transaction.add_events(Event("s", number, 1, "born", number, 1) for number in range(1, KEPT_EVENTS + 11))
        assert [event.number for event in transaction.events("s")] == list(range(11, KEPT_EVENTS + 11))


@pytest.mark.parametrize(
    ("pragma", "message"), [("user_version = 99", "has format 99"), ("application_id = 7", "not a whisk database")]
)
def test_a_database_of_another_format_is_refused_and_left_alone(tmp_path, pragma, message):
    Store(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / "whisk.sqlite")) as db:
        db.execute(f"PRAGMA {pragma}")
    before = (tmp_path / "whisk.sqlite").read_bytes()
    with pytest.raises(FormatError, match=message):
        Store(tmp_path)
    assert (tmp_path / "whisk.sqlite").read_bytes() == before


def test_what_is_not_a_data_folder_gets_a_clear_message(tmp_path):
    (tmp_path / "whisk.sqlite").write_text("Minutes of the parish meeting. " * 100)
    with pytest.raises(FormatError, match="not a database"):
        Store(tmp_path)
    with pytest.raises(WhiskError, match="as the data folder"):
        Store(tmp_path / "whisk.sqlite")
