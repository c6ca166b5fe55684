"""A seeded sample of the quotes and labels that whisk shows for real exports, with what a judge needs to read them."""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import DATA
from whisk_core import Whisk
from whisk_schemas.inputs import Text
from whisk_schemas.summary import Theme
from whisk_services.readers import ReadOptions, read

QUOTES, LABELS, LARGEST = 100, 50, 10
MEMBERS, MEMBER_CHARACTERS = 5, 160
CRITERIA = """\
A quote passes if it stands alone (it is understood without the text around it), is on its theme, and adds something
to the quotes shown above it. A label passes if it reads as a name, says what the theme's texts are about, and would
tell the theme from the file's others.
"""


@dataclass(frozen=True)
class Shown:
    file: str
    theme: Theme
    members: list[Text]


def largest_themes(path: Path) -> Iterator[Shown]:
    streams = defaultdict(list)
    for batch in read([str(path)], ReadOptions()):
        streams[batch.stream] += batch.texts
    model = Whisk().add(max(streams.values(), key=len))
    for theme in model.summary().themes[:LARGEST]:
        yield Shown(path.name, theme, model.texts(theme.id))


def one_line(text: str) -> str:
    return " ".join(text.split())


def describe(title: str, shown: Shown, rng: random.Random, judged: int | None = None) -> str:
    """A theme with its quotes, of which `>>` marks the one to judge, and a few of its texts at random."""
    theme = shown.theme
    lines = [
        f"{title}. [{theme.label}] {shown.file}: the main theme of {theme.count} texts, raised in {theme.mentions}"
    ]
    for place, quote in enumerate(theme.quotes):
        lines.append(f"  {'>>' if place == judged else '  '} quote: {one_line(quote.text)}")
    for member in rng.sample(shown.members, min(MEMBERS, len(shown.members))):
        text = one_line(member.text)
        lines.append(f"     text: {text[:MEMBER_CHARACTERS]}{' [...]' * (len(text) > MEMBER_CHARACTERS)}")
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="default: every export in the wild set")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    paths = args.files or sorted(path for path in (DATA / "wild").iterdir() if path.suffix != ".md")
    themes, rng = [shown for path in paths for shown in largest_themes(path)], random.Random(args.seed)
    quotes = [(shown, place) for shown in themes for place in range(len(shown.theme.quotes))]
    unquoted = sum(not shown.theme.quotes for shown in themes)
    print(f"{len(paths)} files show {len(themes)} themes and {len(quotes)} quotes; {unquoted} themes have none.")
    print(CRITERIA)
    for number, (shown, place) in enumerate(rng.sample(quotes, min(QUOTES, len(quotes))), 1):
        print(describe(f"Quote {number}", shown, rng, place))
    for number, shown in enumerate(rng.sample(themes, min(LABELS, len(themes))), 1):
        print(describe(f"Label {number}", shown, rng))


if __name__ == "__main__":
    main()
