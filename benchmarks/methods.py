"""Every method on every set that has reference summaries, with default settings."""

import argparse
import sys
from pathlib import Path

from benchmarks.harness import DATA, json_lines, print_table, run, score, summarizing
from whisk_core.methods import METHODS

WORDS = {"opinosis": 20, "reviews": 60, "arguments": 70, "hearings": 100, "nodapl": 900}


def texts_of(name: str) -> Path:
    return next((DATA / name).glob("texts.jsonl*"))


def summarize(name: str, *flags: object) -> tuple[dict[str, float], float]:
    """The reference scorer's verdict on one set's summaries, and the seconds that the whole command took."""
    result = run(*summarizing(texts_of(name)), "--words", WORDS[name], *flags)
    answers = [
        {"stream": each["stream"], "summary": " ".join(quote["text"] for quote in each["summary"])}
        for each in json_lines(result.output)
    ]
    return score("summaries", name, answers), result.seconds


def cell(scores: dict[str, float]) -> str:
    return f"{scores['rouge1']:.1f} / {scores['rouge2']:.1f}"


def row(method: str, sets: list[str]) -> list[str]:
    results = []
    for name in sets:
        results.append(summarize(name, "--method", method))
        print(f"{method} on {name}: {cell(results[-1][0])} in {results[-1][1]:.0f} s", file=sys.stderr)
    return [f"`{method}`", *(cell(scores) for scores, _ in results), f"{sum(seconds for _, seconds in results):.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", help="default: all but abstractive, which takes many minutes")
    parser.add_argument("--sets", nargs="+", choices=WORDS, default=list(WORDS))
    args = parser.parse_args()
    header = ["Method", *args.sets, "Seconds in all"]
    methods = args.methods or [method for method in METHODS if method != "abstractive"]
    print_table(header, (row(method, args.sets) for method in methods))


if __name__ == "__main__":
    main()
