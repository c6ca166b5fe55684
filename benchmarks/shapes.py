"""Inputs of odd shapes, through the command and through Python, at a usual size and at ten times that."""

import json
import random
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.harness import WHISK, comment_stream, json_lines, print_table, run

Rows = list[dict[str, str]]
PYTHON = """
import collections, json, sys
from whisk_core import summarize
streams = collections.defaultdict(list)
for row in map(json.loads, open(sys.argv[1])):
    streams[row.get("stream")].append(row["text"])
for texts in streams.values():
    summarize(texts)
"""


def shapes() -> dict[str, tuple[int, Callable[[int], Rows]]]:
    chance = random.Random(0)
    pool = [row["text"] for row in json_lines(comment_stream(120_000).read_text())]
    cards = [text for text in pool if "card" in text]

    def nonsense() -> str:
        return " ".join("".join(chance.choices("abcdefghijklmnoprstuw", k=7)) for _ in range(25))

    return {
        "Long pages (20,000 characters)": (
            300,
            lambda n: [{"text": " ".join(chance.choices(pool, k=85))} for _ in range(n)],
        ),
        "One huge theme": (20_000, lambda n: [{"text": " ".join(chance.choices(cards, k=2))} for _ in range(n)]),
        "All copies": (20_000, lambda n: [{"text": pool[0]}] * n),
        "All distinct, no word shared": (20_000, lambda n: [{"text": nonsense()} for _ in range(n)]),
        "One id for every text": (20_000, lambda n: [{"id": "x", "text": text} for text in chance.choices(pool, k=n)]),
        "Streams of 20 texts": (6_000, lambda n: [{"stream": str(i % (n // 20)), "text": pool[i]} for i in range(n)]),
    }


def main() -> None:
    table = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "texts.jsonl"
        for name, (usual, make) in shapes().items():
            cells = []
            for count in (usual, 10 * usual):
                path.write_text("".join(json.dumps(row) + "\n" for row in make(count)))
                command, python = (
                    run(WHISK, "summarize", path, "--format", "json"),
                    run(sys.executable, "-c", PYTHON, path),
                )
                cells += [f"{command.seconds:.1f} s", f"{python.seconds:.1f} s"]
            table.append((name, f"{usual:,}", *cells))
    print_table(("Input", "Texts", "Command", "Python", "Command, 10x", "Python, 10x"), table)


if __name__ == "__main__":
    main()
