"""`whisk summarize` as a process."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.core.invented import comments

WHISK = [str(Path(sys.executable).with_name("whisk")), "summarize"]
EXAMPLE = Path(__file__).parents[2] / "examples" / "town-plan.csv"


def whisk(*arguments, stdin="", **env):
    return subprocess.run(
        [*WHISK, *map(str, arguments)], input=stdin, capture_output=True, text=True, env=os.environ | env
    )


def lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def test_the_contract_on_the_example(tmp_path):
    done = whisk(EXAMPLE, "--format", "json", "--words", 40, "--assignments", tmp_path / "a", "--texts", tmp_path / "t")
    (summary,) = lines(done.stdout)
    counts, sources = summary["counts"], {row["id"]: row for row in lines((tmp_path / "t").read_text())}
    assert counts.pop("received") == sum(counts.values()) == len(sources)
    assigned = lines((tmp_path / "a").read_text())
    assert [theme["count"] for theme in summary["themes"]] == [
        sum(row["theme"] == theme["id"] for row in assigned) for theme in summary["themes"]
    ]
    assert 8 <= len(summary["themes"]) <= 14
    assert 0 < sum(len(quote["text"].split()) for quote in summary["summary"]) <= 40
    for quote in summary["summary"] + [quote for theme in summary["themes"] for quote in theme["quotes"]]:
        assert sources[quote["id"]]["text"][quote["start"] : quote["end"]] == quote["text"]


def test_the_same_input_gives_the_same_output_in_any_process():
    first = whisk(EXAMPLE, "--format", "json", PYTHONHASHSEED="1", WHISK_THREADS="1", TZ="Asia/Tokyo")
    second = whisk(EXAMPLE, "--format", "json", PYTHONHASHSEED="2", WHISK_THREADS="3")
    assert first.stdout == second.stdout != ""


def test_interleaved_streams_queries_and_a_bad_row():
    pairs = zip(comments("bus", 5), comments("trees", 5), strict=True)
    rows = [json.dumps({"stream": name, "text": text}) for pair in pairs for name, text in zip("ab", pair, strict=True)]
    done = whisk(
        "-", "--format", "json", "--query", "bus", "--query", "trees", stdin="\n".join([*rows, '{"stream": "a"}'])
    )
    found = [(each["stream"], each["query"], bool(each["summary"])) for each in lines(done.stdout)]
    assert found[:4] == [("a", "bus", True), ("a", "trees", False), ("b", "bus", False), ("b", "trees", True)]
    assert (done.returncode, "line 11" in done.stderr) == (0, True)


def test_an_empty_input_has_a_report():
    assert [each["counts"]["received"] for each in lines(whisk("-", "--format", "json").stdout)] == [0]


def test_a_flag_beats_a_variable_which_beats_the_file(tmp_path):
    (tmp_path / "whisk.toml").write_text("quotes = 3\nwords = 0\nthemes = 9\n")
    done = whisk(
        EXAMPLE,
        "--config",
        tmp_path / "whisk.toml",
        "--themes",
        2,
        WHISK_THEMES="5",
        WHISK_QUOTES="1",
        WHISK_FORMAT="json",
    )
    (summary,) = lines(done.stdout)
    assert ([len(theme["quotes"]) for theme in summary["themes"]], summary["summary"]) == ([1, 1], [])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv"], "missing.csv"),
        ([EXAMPLE, "--themes", "0"], "themes"),
        ([EXAMPLE, "--window", "soon"], "'soon' is not a length of time"),
        ([EXAMPLE, "--method", "magic"], "no method 'magic'"),
        ([EXAMPLE, "--graph", "numeric"], "--graph needs --method thesis"),
        ([EXAMPLE, "--assignments", EXAMPLE], "is an input"),
        ([EXAMPLE, "--config", EXAMPLE], "cannot be read as TOML"),
    ],
)
def test_mistakes_get_one_clear_line(arguments, cause):
    done = whisk(*arguments)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert cause in done.stderr


def test_live_prints_updates_while_the_pipe_is_open_and_stops_cleanly():
    command = [*WHISK, "-", "--live", "--format", "json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for total, subject in ((6, "bus"), (12, "trees")):
            print(*comments(subject, 6), sep="\n", file=process.stdin, flush=True)
            while (summary := json.loads(process.stdout.readline()))["counts"]["received"] < total:
                pass
        assert [theme["count"] for theme in summary["themes"]] == [6, 6]
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0


def test_a_flag_that_the_method_does_not_use_is_pointed_out():
    assert "--topic-title has no effect without a ranker" in whisk("-", "--topic-title", "bus").stderr
    assert whisk("-", "--topic-title", "bus", "--method", "lexrank").stderr == ""
