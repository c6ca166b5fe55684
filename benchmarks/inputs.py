"""Whole-process speed on other formats, long texts and other languages, beside JSON lines in the same run."""

import argparse
import csv
import gzip
import json
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pyarrow.json
import pyarrow.parquet

from benchmarks.harness import CACHE, DATA, against, comment_stream, in_turns, print_table, run, summarizing
from whisk_services.readers import ReadOptions, read

FORMAT_TARGET = 1.3
TEXT_TARGET = 2
LANGUAGES = {
    "German": "polis-comments-de.csv",
    "French": "semicolon-reviews-fr.csv",
    "Chinese": "polis-comments-zh.csv",
}


def made_once(name: str, write: Callable[[Path], object]) -> Path:
    path = CACHE / name
    if not path.exists():
        unfinished = path.with_suffix(".part")
        write(unfinished)
        unfinished.replace(path)
    return path


def as_csv(lines: Path, path: Path) -> None:
    with lines.open("rb") as source, path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["id", "text"])
        writer.writeheader()
        writer.writerows(map(json.loads, source))


def as_parquet(lines: Path, path: Path) -> None:
    pyarrow.parquet.write_table(pyarrow.json.read_json(lines), path)


def in_language(sample: Path, size: int, path: Path) -> None:
    """Each comment is made of two real ones, cut anywhere, so that few are copies. The vocabulary stays small."""
    texts = [text.text for batch in read([str(sample)], ReadOptions()) for text in batch.texts if text.text.strip()]
    rng = random.Random(0)

    def part() -> str:
        text = rng.choice(texts)[:300]
        cut = rng.randint(len(text) // 2, len(text))
        return text[:cut].rpartition(" ")[0] or text[:cut]

    with path.open("wb") as file:
        number = 0
        while file.tell() < size:
            number += 1
            file.write(json.dumps({"id": str(number), "text": f"{part()}. {part()}"}, ensure_ascii=False).encode())
            file.write(b"\n")


def compare_formats(lines: Path, repeats: int) -> None:
    writers = {"CSV": as_csv, "Parquet": as_parquet}
    paths = [made_once(f"{lines.stem}.{name.lower()}", partial(write, lines)) for name, write in writers.items()]
    base, *results = in_turns(list(map(summarizing, [lines, *paths])), repeats)
    rows = [("JSON lines", f"{base.seconds:.2f}", f"{base.megabytes:.0f}", "1.00", "1.00", "")]
    for name, result in zip(writers, results, strict=True):
        if json.loads(result.output)["counts"]["received"] != json.loads(base.output)["counts"]["received"]:
            raise SystemExit(f"{name} gave another number of texts than JSON lines")
        ratio = result.seconds / base.seconds
        target = against(ratio, FORMAT_TARGET, at_most=True)
        cpu = f"{result.cpu_seconds / base.cpu_seconds:.2f}"
        rows.append((name, f"{result.seconds:.2f}", f"{result.megabytes:.0f}", cpu, f"{ratio:.2f}", target))
    print_table(("Format", "Seconds", "Peak MB", "Times the CPU", "Times JSON lines", "Target"), rows)


def compare_texts(lines: Path, repeats: int) -> None:
    size = lines.stat().st_size
    packed = DATA / "long_comments" / "texts.jsonl.gz"
    inputs = {
        "long_comments": made_once("long.jsonl", lambda path: path.write_bytes(gzip.decompress(packed.read_bytes())))
    }
    for language, name in LANGUAGES.items():
        sample = DATA / "wild" / name
        inputs[language] = made_once(
            f"{language.lower()}-{size}.jsonl", lambda path, sample=sample: in_language(sample, size, path)
        )
    base, *results = in_turns(list(map(summarizing, [lines, *inputs.values()])), repeats)
    base_rate = size / base.seconds
    rows = [("Main benchmark", f"{size / 1e6:.0f}", f"{base_rate / 1e6:.1f}", "1.00", "1.00", "")]
    for (name, path), result in zip(inputs.items(), results, strict=True):
        length = path.stat().st_size
        rate = length / result.seconds
        cpu = f"{result.cpu_seconds / length / (base.cpu_seconds / size):.2f}"
        ratio = base_rate / rate
        target = against(ratio, TEXT_TARGET, at_most=True)
        rows.append((name, f"{length / 1e6:.0f}", f"{rate / 1e6:.1f}", cpu, f"{ratio:.2f}", target))
    print_table(("Input", "MB", "MB a second", "Times the CPU a byte", "Times slower", "Target"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=500_000, help="comments in the main benchmark")
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    lines = comment_stream(args.count)
    run(*summarizing(comment_stream(1000)))  # compiles
    compare_formats(lines, args.repeats)
    compare_texts(lines, args.repeats)


if __name__ == "__main__":
    main()
