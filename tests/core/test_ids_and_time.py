import pytest

from tests.core.invented import LETTER, add, comments, engine_with, store, themes_by_id
from whisk_core.engine import Engine
from whisk_schemas.inputs import MAX_TEXT_CHARACTERS, Drop, Remove, Text, Texts, Tick
from whisk_schemas.settings import make_settings

DAY = 86400.0
YEAR_2001, YEAR_2099 = 1.0e9, 4.1e9


def dated(subject, count, time, seed=0):
    return [Text(text, f"{subject}{seed}-{i}", time=time + i) for i, text in enumerate(comments(subject, count, seed))]


def test_numbers_skip_given_ids_and_give_way_to_them():
    engine = engine_with([Text("a bus", "2"), Text("a tree"), Text("a bin"), Text("a boat", "1")])
    assert list(themes_by_id(engine)) == ["2", "4", "3", "1"]


def test_a_number_that_has_been_shown_lasts_and_numbers_survive_restarts():
    engine = engine_with(["a bus"])
    engine = Engine(engine.settings, store({}, engine))
    add(engine, [Text("a boat", "1"), Text("a tree")])
    first, given, second = themes_by_id(engine)
    assert (first, given[:2], second) == ("1", "1~", "2")


def test_one_id_with_other_words_is_another_text_and_resending_adds_nothing():
    texts = [Text(f"bus {i}", "same") for i in range(3000)]
    engine = engine_with(texts + texts)
    counts = engine.summary("s").counts
    assert (counts.redelivered, len(themes_by_id(engine))) == (3000, 3000)
    assert len(engine.apply(Remove("s", list(themes_by_id(engine))[1:])).removed) == 2999


def test_replacing_a_text():
    engine = engine_with([Text("The bus is late.", "a")])
    add(engine, [Text("The bins are full.", "a")], replace=True)
    summary = engine.summary("s")
    assert (summary.counts.received, [(quote.id, quote.text) for quote in summary.summary]) == (
        1,
        [("a", "The bins are full.")],
    )


def test_an_overlong_text_is_rejected_and_the_rest_kept():
    summary = engine_with(["x" * (MAX_TEXT_CHARACTERS + 1), "Fix the bridge."]).summary("s")
    assert (summary.counts.received, summary.rejections) == (2, {"too long": 1})


def test_a_deleted_text_leaves_quotes_labels_and_state():
    secrets = [Text(f"The zanzibar bus is late {word}.", word) for word in ("often", "daily", "tonight", "forever")]
    engine = engine_with([*secrets, *comments("bus", 3), *comments("trees", 5)])
    pieces = store({}, engine)
    assert any(b"zanzibar" in piece for piece in pieces.values())
    engine.apply(Remove("s", [text.id for text in secrets]))
    engine.apply(Tick("s"))
    assert engine.summary("s").counts.received == 8
    assert not any(b"zanzibar" in piece for piece in store(pieces, engine).values())


@pytest.mark.parametrize("ending", ["", "\nSincerely,\nResident {}"])
def test_a_campaign_keeps_its_quote_as_its_quoted_texts_are_deleted(ending):
    engine = engine_with([LETTER + ending.format(i) for i in range(40)])
    for left in (39, 38, 37):
        engine.apply(Remove("s", [engine.summary("s").themes[0].quotes[0].id]))
        engine.apply(Tick("s"))
        (theme,) = engine.summary("s").themes
        assert (theme.count, theme.distinct, theme.quotes[0].copies) == (left, 1, left)


def test_an_expired_themes_id_is_never_used_again():
    engine = engine_with(dated("bins", 8, 0) + dated("bus", 8, DAY / 2) + dated("trees", 8, DAY / 2), window="24h")
    before = themes_by_id(engine)
    outcome = add(engine, dated("ferry", 8, 1.2 * DAY))
    after = themes_by_id(engine)
    assert [(event.kind, event.theme) for event in outcome.events] == [("faded", before["bins0-0"]), ("born", 4)]
    assert all(theme == before.get(text_id, 4) for text_id, theme in after.items())
    assert len(after) == engine.summary("s").counts.received == 24


def test_one_absurd_date_does_not_empty_the_window():
    texts = [Text("Fix the bridge.", time=time) for time in (YEAR_2001, YEAR_2099, YEAR_2001)]
    assert engine_with(texts, window="1h").summary("s").counts.received == 3
    engine = engine_with(
        [*dated("bus", 20, YEAR_2001), Text("The bus is late.", time=1e300), "A bus with no date."], window="1h"
    )
    add(engine, ["Another bus with no date.", "A third bus with no date."])
    assert engine.summary("s").counts.received == 24


def test_dates_beyond_the_clock_move_nothing():
    engine = engine_with(dated("bus", 5, YEAR_2001), window="1h")
    engine.apply(Texts("s", dated("bins", 5, YEAR_2099)))
    assert len(engine.apply(Tick("s", now=YEAR_2001 + 60)).removed) == 0


def test_late_texts_count_only_inside_the_window():
    engine = engine_with(dated("bus", 5, 10 * DAY), window="24h")
    outcome = add(engine, dated("bus", 2, 9.5 * DAY, seed=1) + dated("bus", 3, 2 * DAY, seed=2))
    assert (engine.summary("s").counts.received, len(outcome.removed)) == (7, 3)


def test_a_burst_is_a_surge_and_steady_arrival_is_not():
    engine = engine_with([])
    for day in range(12):
        outcome = add(engine, dated("bus", 4, day * DAY, day) + dated("trees", 4, day * DAY, day))
        assert all(event.kind != "surging" for event in outcome.events)
    bus = themes_by_id(engine)["bus0-0"]
    outcome = add(engine, dated("bus", 60, 12 * DAY, 12) + dated("trees", 4, 12 * DAY, 12))
    assert ("surging", bus) in [(event.kind, event.theme) for event in outcome.events]


def test_a_dropped_stream_keeps_only_its_counters():
    engine = engine_with(comments("bus", 6))
    pieces, version = store({}, engine), engine.summary("s").version
    engine.apply(Drop("s"))
    assert not any(b"bus" in piece for piece in store(pieces, engine).values())
    engine = Engine(engine.settings, pieces)
    assert engine.clusterer.streams() == []
    add(engine, comments("trees", 6))
    summary = engine.summary("s")
    assert (summary.version > version, [theme.id for theme in summary.themes], summary.counts.received) == (
        True,
        [2],
        6,
    )


def test_a_dropped_stream_goes_on_with_a_method_that_groups_in_another_way():
    engine = engine_with(comments("bus", 5))
    version = engine.apply(Drop("s")).themes.version
    pieces = store({}, engine)
    engine = Engine(make_settings(method="thesis"), pieces)
    assert add(engine, comments("bins", 5)).assignments.seqs.tolist() == [5, 6, 7, 8, 9]
    assert Engine(engine.settings, store(pieces, engine)).summary("s").version == version + 1
