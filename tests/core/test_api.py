import pickle
from pathlib import Path

import pandas as pd
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from tests.core.invented import comments, mixture
from whisk_core import Whisk, summarize
from whisk_core.engine import Engine
from whisk_schemas import wire
from whisk_schemas.errors import FormatError, NotFoundError, WhiskError

THREE = comments("bus", 12) + comments("bins", 10) + comments("trees", 8)


def test_a_column_with_gaps_and_a_frame():
    frame = pd.DataFrame({"text": [*THREE, None], "ward": ["north"] * 31, "time": pd.Timestamp("2026-01-01")})
    from_column = summarize(frame["text"], ids=frame.index)
    assert (from_column.counts.themed, from_column.counts.empty) == (30, 1)
    assert all(frame["text"][int(quote.id)] == quote.text for quote in from_column.summary)
    assert summarize(frame, by="ward").themes[0].breakdown == {"ward": {"north": 12}}


def test_bad_values_are_rejected_with_a_warning_and_bad_calls_raise():
    with pytest.warns(UserWarning, match="item 1: a text must be a string, not int"):
        assert summarize(["Fix the bridge.", 5]).counts.rejected == 1
    with pytest.raises(WhiskError, match="no setting `theme`"):
        Whisk(theme=3)
    with pytest.raises(WhiskError, match="quotes must be at most 100"):
        Whisk(quotes=200)
    with pytest.raises(WhiskError, match="2 texts but 1 ids"):
        summarize(["a", "b"], ids=[1])


def test_save_restore_and_continue_equals_never_stopping(tmp_path):
    texts = mixture(900)
    steady, stopped = Whisk(quotes=2), Whisk(quotes=2)
    for start in range(0, 900, 150):
        for model in (steady, stopped):
            model.add(texts[start : start + 150], update=start != 300)
        stopped.summary("late bus")
        stopped.save(tmp_path / "saved")
        stopped = pickle.loads(pickle.dumps(Whisk.load(tmp_path / "saved")))
        assert (stopped.summary(), stopped.assignments()) == (steady.summary(), steady.assignments())
    assert stopped.texts() == steady.texts()


def test_a_file_saved_in_format_1_opens_and_goes_on():
    model = Whisk.load(Path(__file__).with_name("format-1.whisk"))
    assert [(theme.label, theme.count) for theme in model.summary().themes][:1] == [("Buses", 12)]
    assert [text.text for text in model.texts()] == [*THREE, "The bus is late for passengers at dawn."]
    assert [theme.count for theme in model.update().summary().themes] == [13, 10, 8]


@pytest.mark.parametrize("content", [b"", b"text,id\n", Whisk().to_bytes()[:40], wire._ENCODER.encode((99, {}))])
def test_other_files_are_refused_by_name(tmp_path, content):
    (tmp_path / "odd").write_bytes(content)
    with pytest.raises(FormatError, match="odd: "):
        Whisk.load(tmp_path / "odd")


def test_steering_lasts_through_later_texts_and_restarts():
    model = Whisk().add(THREE)
    bus, bins, trees = model.summary().themes
    model.rename(bus.id, "Transport").pin(bus.quotes[-1]).reject(bus.quotes[0]).merge(trees.id, into=bins.id).hide(
        bins.id
    )
    assert [(event.kind, event.theme) for event in Whisk().add(THREE).merge(trees.id, bins.id).events] == [
        ("merged", trees.id)
    ]
    for seed in range(1, 4):
        model = Whisk.from_bytes(model.to_bytes())
        model.add([text for subject in ("bus", "bins", "trees") for text in comments(subject, 10, seed)])
    summary = model.summary()
    themes = {theme.id: theme for theme in summary.themes}
    assert {theme.id: (theme.count, theme.hidden) for theme in summary.themes} == {
        bus.id: (42, False),
        bins.id: (78, True),
    }
    assert (themes[bus.id].label, themes[bus.id].quotes[0].text) == ("Transport", bus.quotes[-1].text)
    assert bus.quotes[0].text not in [quote.text for quote in themes[bus.id].quotes + summary.summary]
    assert summary.merged == {trees.id: bins.id}


def test_wrong_steering_changes_nothing():
    model = Whisk().add(THREE)
    before = model.to_bytes()
    with pytest.raises(NotFoundError, match="no theme 99"):
        model.rename(99, "x")
    with pytest.raises(WhiskError, match="into itself"):
        model.merge(1, 1)
    assert model.to_bytes() == before


def test_blas_has_one_thread_during_a_call_and_its_own_number_afterwards(monkeypatch):
    def threads():
        return {each["num_threads"] for each in threadpool_info() if "numpy" in each["filepath"]}

    during, apply = [], Engine.apply
    model = Whisk()
    monkeypatch.setattr(Engine, "apply", lambda *both: (during.append(threads()), apply(*both))[1])
    with threadpool_limits(2, "blas"):
        model.add("Fix the bridge.")
        assert (during, threads()) == ([{1}, {1}], {2})
