"""Odd inputs, every method and every feature, through each interface, at three sizes. Every answer is checked."""

import argparse
import itertools
import random
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.harness import CACHE, comment_stream, json_lines, print_table
from benchmarks.interfaces import HTTP, INTERFACES, Command, Interface, Load, Row, Summary
from tests.kafka_services.rig import Broker
from whisk_core.methods import METHODS

SIZES = ("tiny", "usual", "ten-times")
TINY, USUAL, USUAL_FOR_METHODS = 20, 20_000, 300
DAY = 86_400


@cache
def pool() -> list[str]:
    return [row["text"] for row in json_lines(comment_stream(10 * USUAL).read_text())]


def comments(count: int) -> list[Row]:
    """Spread over two days, the last of which is 1 January 2024."""
    return [
        {"id": f"c{number}", "text": text, "region": f"region {number % 7}"}
        | {"time": 1_703_980_800 + 2 * DAY * number / count}
        for number, text in enumerate(pool()[:count])
    ]


def long_pages(count: int, chance: random.Random) -> list[Row]:
    return [{"text": " ".join(chance.choices(pool(), k=85))} for _ in range(count)]


def one_theme(count: int, chance: random.Random) -> list[Row]:
    cards = [text for text in pool() if "card" in text]
    return [{"text": " ".join(chance.choices(cards, k=2))} for _ in range(count)]


def copies(count: int, chance: random.Random) -> list[Row]:
    return [{"text": pool()[0]}] * count


def distinct(count: int, chance: random.Random) -> list[Row]:
    letters = bytes(b"abcdefghijklmnoprstuw"[byte % 21] for byte in range(256))
    texts = (chance.randbytes(175).translate(letters).decode() for _ in range(count))
    return [{"text": " ".join(text[start : start + 7] for start in range(0, 175, 7))} for text in texts]


def one_id(count: int, chance: random.Random) -> list[Row]:
    return [{"id": "x", "text": text} for text in chance.choices(pool(), k=count)]


def streams(count: int, chance: random.Random) -> list[Row]:
    return [{"stream": number % (count // 20), "text": pool()[number]} for number in range(count)]


SHAPES = {
    "pages": ("Pages of 20,000 characters", 2, 300, long_pages),
    "theme": ("One huge theme", TINY, USUAL, one_theme),
    "copies": ("All copies", TINY, USUAL, copies),
    "distinct": ("All distinct, no word shared", TINY, USUAL, distinct),
    "id": ("One id for every text", TINY, USUAL, one_id),
    "streams": ("Streams of 20 texts", 40, 4000, streams),
}
ROWS = {
    "shapes": list(SHAPES),
    "methods": [method for method in METHODS if method != "abstractive"],  # which needs a download
    "features": ["features", "window"],
}


def check_counts(summary: Summary, rows: list[Row], kept: int | None = None) -> None:
    counts, given = summary["counts"], [(row["id"], row["text"]) for row in rows if "id" in row]
    assert counts["received"] == (kept or len(rows)) == sum(counts.values()) - counts["received"], counts
    assert counts["themed"] == sum(theme["count"] for theme in summary["themes"]), counts
    assert (counts["redelivered"], counts["rejected"]) == (len(given) - len(set(given)), 0), counts


class Bench:
    def __init__(self, broker: Broker, args: argparse.Namespace) -> None:
        self._broker, self._args = broker, args
        self._kinds = [kind for kind in INTERFACES if kind.__name__.lower() in args.through]
        self._numbers = itertools.count()
        self._seconds: dict[str, dict[type, list[float]]] = defaultdict(lambda: defaultdict(list))

    def _load(self, rows: list[Row]) -> Load:
        return Load(self._broker.folder, f"s{next(self._numbers)}", rows)

    def _interfaces(self, **settings: object) -> Iterator[Interface]:
        """One at a time, each past its first texts."""
        for kind in self._kinds:
            (folder := self._broker.folder / f"run{next(self._numbers)}").mkdir()
            with kind(self._broker, folder, settings) as interface:
                if kind is not Command:
                    interface.add(self._load(comments(200 if settings else 5000)))
                yield interface

    def _counts(self, tiny: int, usual: int) -> list[int]:
        return [count for size, count in zip(SIZES, (tiny, usual, 10 * usual), strict=True) if size in self._args.sizes]

    @contextmanager
    def _timed(self, what: str, interface: Interface) -> Iterator[None]:
        clock = interface.cpu_seconds if self._args.cpu else time.perf_counter
        started = clock()
        yield
        self._seconds[what][type(interface)].append(seconds := clock() - started)
        print(f"{what}, {type(interface).__name__}: {seconds:.2f} s", file=sys.stderr)

    def _add(self, what: str, interface: Interface, rows: list[Row], kept: int | None = None) -> tuple[Load, Summary]:
        load = self._load(rows)
        with self._timed(what, interface):
            summaries = interface.add(load)
        for summary, own in zip(summaries, load.streams.values(), strict=True):
            check_counts(summary, own, kept)
        return load, summaries[0]

    def shapes(self, names: list[str]) -> None:
        for interface in self._interfaces():
            for what, tiny, usual, make in map(SHAPES.__getitem__, names):
                for count in self._counts(tiny, usual):
                    self._add(f"{what} ({usual:,})", interface, make(count, random.Random(0)))

    def methods(self, names: list[str]) -> None:
        for method in names:
            for interface in self._interfaces(method=method):
                for count in self._counts(TINY, USUAL_FOR_METHODS):
                    self._add(f"`{method}` ({USUAL_FOR_METHODS})", interface, comments(count))

    def features(self, names: list[str]) -> None:
        for interface in self._interfaces() if "features" in names else ():
            for count in self._counts(TINY, USUAL):
                self._use(interface, comments(count))
        for interface in self._interfaces(window=DAY) if "window" in names else ():
            for count in self._counts(TINY, USUAL):
                self._add("Adding them with a window of half", interface, comments(count), count // 2 + 1)

    def _use(self, interface: Interface, rows: list[Row]) -> None:
        load, summary = self._add(f"Adding comments with metadata ({USUAL:,})", interface, rows)
        if isinstance(interface, HTTP):  # On Kafka, the publisher's store follows the topics.
            interface.shown(load.name, interface.whole(rows))

        def use(what: str, method: str, *arguments: object, check: Callable[[Any], object]) -> None:
            if hasattr(interface, method):
                with self._timed(what, interface):
                    answer = getattr(interface, method)(load, *arguments)
                assert check(answer), f"{what} through {type(interface).__name__} gave {answer}"

        def adds_up(answer: Summary) -> bool:
            return all(sum(theme["breakdown"]["region"].values()) == theme["count"] for theme in answer["themes"])

        theme, words = summary["themes"][0]["id"], " ".join(rows[0]["text"].split()[:6])
        use("Query", "query", words, check=lambda answer: answer["summary"])
        use("Breakdown", "breakdown", "region", check=adds_up)
        use("Search for an absent word", "search", "zanzibarski", check=lambda texts: not texts)
        use("Every text's theme", "assignments", check=lambda count: count == len(rows))
        use("Steering", "rename", theme, "ours", check=lambda new: "ours" in [each["label"] for each in new["themes"]])
        use("Deleting a text", "delete", "c0", check=lambda answer: answer["counts"]["received"] == len(rows) - 1)

    def report(self, part: str) -> None:
        def cell(seconds: list[float]) -> str:
            return " / ".join(f"{each:.{2 if each < 1 else 1}f}" for each in seconds)

        header = f"{part.capitalize()} (usual texts)", *(kind.__name__ for kind in self._kinds)
        print_table(header, ((what, *(cell(row[kind]) for kind in self._kinds)) for what, row in self._seconds.items()))
        self._seconds.clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    listing = "; ".join(f"{part}, or any of {', '.join(rows)}" for part, rows in ROWS.items())
    parser.add_argument("only", nargs="*", metavar="PART", help=listing)
    names = [kind.__name__.lower() for kind in INTERFACES]
    parser.add_argument("--through", nargs="+", choices=names, default=names)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--cpu", action="store_true", help="add up all processes' CPU time, for a busy machine")
    args = parser.parse_args()
    if unknown := set(args.only).difference(ROWS, *ROWS.values()):
        parser.error(f"there is no part {min(unknown)}")
    print(f"{'CPU seconds' if args.cpu else 'Seconds'} for each size: {' / '.join(args.sizes)}\n")
    CACHE.mkdir(parents=True, exist_ok=True)
    # /tmp may be memory, where a sync costs nothing.
    with tempfile.TemporaryDirectory(dir=CACHE) as folder, Broker(Path(folder)) as broker:
        bench = Bench(broker, args)
        for part, rows in ROWS.items():
            if chosen := [row for row in rows if not args.only or {row, part} & set(args.only)]:
                getattr(bench, part)(chosen)
                bench.report(part)


if __name__ == "__main__":
    main()
