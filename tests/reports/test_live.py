import io
import pty
import termios

import pytest

from tests.reports.samples import consultation, quote, summary_of, theme, written
from whisk_schemas.summary import Event
from whisk_services.reports import write_report
from whisk_services.reports.live import LiveReport, event_line

BUS = theme(1, "night bus", 5, [quote("Keep the night bus.")])
BINS = theme(2, "bins", 3, [quote("Empty the bins.", "2", 2)])


@pytest.fixture
def terminal(monkeypatch):
    """Runs a function on a real terminal of 60 by 12, and returns what it wrote."""
    monkeypatch.setenv("TERM", "xterm")
    for name in ("NO_COLOR", "COLUMNS", "LINES"):
        monkeypatch.delenv(name, raising=False)

    def run(write):
        screen, device = pty.openpty()
        termios.tcsetwinsize(device, (12, 60))
        with open(device, "w", encoding="utf-8") as out, open(screen, "rb") as shown:
            write(out)
            print("END", file=out, flush=True)
            return b"".join(iter(shown.readline, b"END\r\n")).decode()

    return run


def test_colour_only_on_a_terminal_that_wants_it(terminal, monkeypatch):
    def write(out):
        write_report([summary_of([BUS])], "text", out)

    assert "\x1b[1m" in terminal(write)
    assert "\x1b" not in written("text", summary_of([BUS]))
    monkeypatch.setenv("NO_COLOR", "1")
    plain = terminal(write)
    assert "\x1b" not in plain
    assert max(map(len, plain.splitlines())) == 59


def test_a_terminal_is_redrawn_within_its_height_and_ends_with_the_report(terminal):
    many = summary_of([theme(number, f"subject {number}", 3, []) for number in range(12)])

    def write(out):
        with LiveReport("text", out) as live:
            live.update([many])
            live.update([summary_of([BUS])])

    live, _, final = terminal(write).rpartition("\x1b[1A\x1b[2K")
    assert "and 6 more" in live
    assert "subject 6" not in live
    assert "“Keep the night bus.”" in final
    assert "subject" not in final


def test_a_pipe_gets_only_what_is_new_and_then_the_report():
    out = io.StringIO()
    last = summary_of([BUS, BINS])
    with LiveReport("text", out) as live:
        live.update([summary_of([BUS])])
        live.update([last], [Event("default", 1, 2, "born", 2, 3, label="bins")])
        before_repeat = out.getvalue()
        live.update([last])
        assert out.getvalue() == before_repeat
    assert [before_repeat.count(words) for words in ("Keep the night bus.", "Empty the bins.")] == [1, 1]
    assert "#2 bins is a new theme with 3 texts" in before_repeat
    assert out.getvalue().endswith(written("text", last))


@pytest.mark.parametrize("format", ["json", "csv", "markdown", "html"])
def test_updates_make_one_valid_document(format):
    out = io.StringIO()
    first, last = summary_of([BUS]), consultation()
    with LiveReport(format, out) as live:
        live.update([first])
        live.update([last])
    assert out.getvalue() == (written(format, first, last) if format in ("json", "csv") else written(format, last))


def test_an_event_is_one_safe_line():
    event = Event("north", 1, 2, "merged", 7, 0, other=3, label="bus\n\x1b[2J")
    assert event_line(event) == "north: #7 bus \ufffd[2J merged into #3"
