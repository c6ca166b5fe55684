"""What every benchmark shares: where the data is, timing a whole process, and the table of results."""

import json
import mmap
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("WHISK_BENCHMARK_SHARED", ROOT.parent / "shared"))
DATA = SHARED / "data"
CACHE = ROOT / ".cache" / "benchmarks"
WHISK = str(Path(sys.executable).with_name("whisk"))


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


@contextmanager
def _memory_watch(pid: int) -> Iterator[list[float]]:
    """The megabytes of a process and its children together, 20 times a second. Shared pages count twice."""
    readings, ended = [0.0], threading.Event()

    def watch() -> None:
        while not ended.wait(0.05):
            with suppress(OSError):
                family = [pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
                pages = sum(int(Path(f"/proc/{each}/statm").read_text().split()[1]) for each in family)
                readings.append(pages * mmap.PAGESIZE / 2**20)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield readings
    finally:
        ended.set()


def run(*command: object, env: dict[str, str] | None = None) -> Run:
    """Run a command to its end, measuring its wall time and peak memory."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors, env=os.environ | (env or {}))
        with _memory_watch(process.pid) as together:
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise SystemExit(f"{command} failed:\n{errors.read().decode()}")
        return Run(
            seconds, usage.ru_utime + usage.ru_stime, max(usage.ru_maxrss / 1024, *together), output.read().decode()
        )


def fastest(*command: object, repeats: int = 3) -> Run:
    return min((run(*command) for _ in range(repeats)), key=lambda each: each.seconds)


def in_turns(commands: Sequence[Sequence[object]], repeats: int) -> list[Run]:
    """Each command's median run. They take turns, since a shared machine has slow and quick spells."""
    rounds = [[run(*command) for command in commands] for _ in range(repeats)]
    return [sorted(runs, key=lambda each: each.seconds)[repeats // 2] for runs in zip(*rounds, strict=True)]


def summarizing(path: Path) -> tuple[object, ...]:
    return WHISK, "summarize", path, "--format", "json"


def comment_stream(count: int) -> Path:
    """A JSON lines file of `count` comments, made once."""
    path = CACHE / f"comments-{count}.jsonl"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        sets = [DATA / name for name in ("arguments", "banking", "crisis")]
        with tempfile.NamedTemporaryFile(dir=CACHE, delete=False) as file:
            subprocess.run([sys.executable, SHARED / "make_stream.py", str(count), *sets], stdout=file, check=True)
        os.replace(file.name, path)
    return path


def json_lines(content: str) -> list[Any]:
    return [json.loads(line) for line in content.split("\n") if line.strip()]


def score(kind: str, name: str, answers: Iterable[dict[str, Any]]) -> dict[str, float]:
    """The reference scorer's verdict on `themes` or `summaries` for one data set."""
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
        file.writelines(json.dumps(answer) + "\n" for answer in answers)
        file.flush()
        return json.loads(run(sys.executable, SHARED / "score.py", kind, DATA / name, file.name).output)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, ready for the docs."""
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()


def against(value: float, target: float, *, at_most: bool = False) -> str:
    """A target as a table cell, saying whether it is met."""
    met = value <= target if at_most else value >= target
    return f"{target:,g}: {'met' if met else 'MISSED'}"
