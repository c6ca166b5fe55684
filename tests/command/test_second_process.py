"""A pipe, like a large file, is read by a child process. Nothing but the time may show it."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import msgspec
import pytest

from tests.core.invented import mixture

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
COMMAND = [sys.executable, "-m", "whisk_services", "summarize", "-"]


def summarize(data, *words, threads):
    return subprocess.run(
        [*COMMAND, *words], input=data, capture_output=True, env=os.environ | {"WHISK_THREADS": threads}
    )


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


@pytest.fixture
def waiting():
    """The command and the id of its child, waiting for input."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(COMMAND, **pipes, env=os.environ | {"WHISK_THREADS": "2"}, process_group=0) as process:
        yield process, int(until(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text))
        process.kill()


@pytest.mark.parametrize("words", [("--format", "html"), ("--query", "ferry", "--by", "ward", "--texts", "-")])
def test_the_output_is_that_of_one_process(words):
    rows = [
        msgspec.to_builtins(text) | {"ward": i % 3, "stream": "ab"[i % 2]} for i, text in enumerate(mixture(20_000))
    ]
    rows[7] |= {"text": "Half an emoji \ud83d on the bus", "big": 2**70, "score": 3}
    data = "\n".join(["not JSON" if i == 15_000 else json.dumps(row) for i, row in enumerate(rows)]).encode()
    one, two = (summarize(data, *words, threads=threads) for threads in "12")
    assert (two.returncode, two.stdout) == (0, one.stdout)
    assert b"ferry" in two.stdout
    assert b"line 15001: not JSON" in two.stderr


def test_the_readers_error_is_the_commands():
    one, two = (summarize(b"a,b\n1,2\n", "--text-column", "missing", threads=threads) for threads in "12")
    assert (two.returncode, two.stdout, two.stderr) == (2, b"", one.stderr)
    assert b"missing" in two.stderr


def test_a_killed_reader_gives_no_report_of_half_the_input(waiting):
    process, child = waiting
    os.kill(child, signal.SIGKILL)
    out, errors = process.communicate()
    assert (process.returncode, out) == (2, b"")
    assert b"the process that reads the input was stopped" in errors


def test_ctrl_c_ends_both_quietly(waiting):
    process, child = waiting
    until(lambda: len(os.listdir(f"/proc/{process.pid}/task")) > 1)
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait() == 130
    assert b"Traceback" not in process.stderr.read()
    assert not Path(f"/proc/{child}").exists()
