"""A pipe, like a large file, is read by a child process, and many streams are shared among several.

Nothing but the time may show it.
"""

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


@pytest.mark.parametrize(
    "words",
    [("--format", "html", "--assignments", "-"), ("--query", "bus", "--by", "ward", "--texts", "-", "--window", "5m")],
)
def test_many_streams_come_out_as_from_one_process(words):
    rows = (msgspec.to_builtins(text) | {"ward": i % 3, "stream": i % 100} for i, text in enumerate(mixture(3000)))
    data = "\n".join(map(json.dumps, rows)).encode()
    one, three = (summarize(data, *words, threads=threads) for threads in "13")
    assert (three.returncode, three.stdout) == (0, one.stdout)
    assert three.stdout.count(b'"theme":') > 100


@pytest.mark.parametrize(("setup", "processes"), [("", 3), ("Thread(target=sleep, args=[9], daemon=True).start()", 1)])
def test_slow_work_is_shared_in_order_unless_another_thread_runs(setup, processes):
    program = f"""
from os import getpid
from threading import Thread
from time import sleep
from whisk_core.threads import in_threads
from whisk_services.forked import in_processes
{setup}
in_threads(sleep, [0.01, 0.01])
items, makers = zip(*in_processes(lambda item: sleep(0.05) or (item, getpid()), range(12)))
print(items == tuple(range(12)), len(set(makers)))
"""
    env = os.environ | {"WHISK_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}
    printed = subprocess.check_output([sys.executable, "-c", program], env=env)
    assert printed.split() == [b"True", str(processes).encode()]


def test_the_readers_error_is_the_commands():
    one, two = (summarize(b"a,b\n1,2\n", "--text-column", "missing", threads=threads) for threads in "12")
    assert (two.returncode, two.stdout, two.stderr) == (2, b"", one.stderr)
    assert b"missing" in two.stderr


def test_a_killed_reader_gives_no_report_of_half_the_input(waiting):
    process, child = waiting
    os.kill(child, signal.SIGKILL)
    out, errors = process.communicate()
    assert (process.returncode, out) == (2, b"")
    assert b"one of whisk's processes was stopped" in errors


def test_ctrl_c_ends_both_quietly(waiting):
    process, child = waiting
    until(lambda: len(os.listdir(f"/proc/{process.pid}/task")) > 1)
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait() == 130
    assert b"Traceback" not in process.stderr.read()
    assert not Path(f"/proc/{child}").exists()
