"""Theme quality beside a peer, the number of themes found, how long ids last, and how soon a new theme shows."""

import math
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.harness import DATA, against, comment_stream, json_lines, print_table, run, score, summarizing
from whisk_core import Whisk, summarize

SETS = ("arguments", "banking", "crisis")
BEST_PEER_ARI = {"arguments": 17.9, "banking": 49.3, "crisis": 75.8}
SUBSETS = {"banking": (3, 5, 10, 20, 40), "crisis": (3, 6)}
TEXTS_AN_UPDATE, UPDATES = 500, 25


def rows_of(name: str) -> list[dict[str, Any]]:
    return json_lines((DATA / name / "texts.jsonl").read_text(encoding="utf-8"))


def streams_of(name: str) -> list[list[dict[str, Any]]]:
    streams = defaultdict(list)
    for row in rows_of(name):
        streams[row["stream"]].append(row)
    return list(streams.values())


def whisk_themes(name: str) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "assignments.jsonl"
        run(*summarizing(DATA / name / "texts.jsonl"), "--assignments", out)
        return json_lines(out.read_text(encoding="utf-8"))


def live_themes(name: str) -> list[dict[str, Any]]:
    answers = []
    for rows in streams_of(name):
        *_, themes = updates([row["text"] for row in rows], math.ceil(len(rows) / UPDATES))
        answers += [row | {"theme": theme} for row, theme in zip(rows, themes.values(), strict=True)]
    return answers


def updates(texts: list[str], step: int) -> Iterator[dict[str, int | None]]:
    """Every text's theme after each `step` more."""
    model = Whisk()
    return (model.add(texts[start : start + step]).assignments() for start in range(0, len(texts), step))


def peer_themes(name: str) -> list[dict[str, Any]]:
    from sklearn.cluster import MiniBatchKMeans
    from sklearn.feature_extraction.text import TfidfVectorizer

    answers = []
    for rows in streams_of(name):
        vectors = TfidfVectorizer(stop_words="english", sublinear_tf=True).fit_transform(row["text"] for row in rows)
        told = len({row["label"] for row in rows if "label" in row})
        found = MiniBatchKMeans(told, n_init=3, random_state=0).fit_predict(vectors).tolist()
        answers += [row | {"theme": theme} for row, theme in zip(rows, found, strict=True)]
    return answers


def quality() -> None:
    def cell(scores: dict[str, float]) -> str:
        return f"{scores['nmi']:.1f} / {scores['ari']:.1f}"

    ways = (whisk_themes, live_themes, peer_themes)
    results = {name: [score("themes", name, way(name)) for way in ways] for name in SETS}
    table = []
    for name, (ours, *others) in results.items():
        found = f"{ours['themes']} of {ours['true_themes']}"
        table.append((name, cell(ours), *map(cell, others), found, against(ours["ari"], BEST_PEER_ARI[name])))
    by_way = zip(*results.values(), strict=True)
    means = [{key: mean(each[key] for each in scores) for key in ("nmi", "ari")} for scores in by_way]
    table.append(("mean", *map(cell, means), "", f"{against(means[0]['nmi'], 70)} / {against(means[0]['ari'], 54)}"))
    header = (
        "Set",
        "whisk, NMI / ARI",
        f"Live, in {UPDATES} updates",
        "TF-IDF k-means, told k",
        "Themes found",
        "Target",
    )
    print_table(header, table)


def theme_counts() -> None:
    table = []
    for name, sizes in SUBSETS.items():
        rows = rows_of(name)
        labels = sorted({row["label"] for row in rows})
        for size in sizes:
            chosen = [set(random.Random(100 + seed).sample(labels, size)) for seed in range(5)]
            found = [len(summarize([row["text"] for row in rows if row["label"] in each]).themes) for each in chosen]
            within = sum(size / 2 <= count <= size * 2 for count in found)
            table.append((name, size, ", ".join(map(str, found)), f"{within} of {len(found)}"))
    print_table(("Set", "Labels", "Themes found in five random subsets", "Within 2x"), table)


def kept_ids() -> list[float]:
    """At each update after the first fifth, the share of themed texts that have the id they had before."""
    texts = [row["text"] for row in rows_of("banking")]
    return [
        mean(now[text] == theme for text, theme in before.items() if theme is not None)
        for before, now in pairwise(updates(texts, TEXTS_AN_UPDATE))
        if len(before) >= len(texts) / 5
    ]


def new_themes() -> list[bool]:
    """Whether 30 arguments on one motion, entering 100,000 other comments, are a theme at the next update."""
    motions = streams_of("arguments")
    arguments = {row["text"][:30] for rows in motions for row in rows}
    background = [row["text"] for row in json_lines(comment_stream(120_000).read_text())]
    saved = Whisk().add([text for text in background if text[:30] not in arguments][:100_000]).to_bytes()
    shown = []
    for rows in motions:
        model = Whisk.from_bytes(saved).add([row["text"] for row in rows[:30]])
        theme, members = Counter(list(model.assignments().values())[-30:]).most_common(1)[0]
        shown.append(
            members > 15 and any(each.id == theme and each.count < 2 * members for each in model.summary().themes)
        )
    return shown


def main() -> None:
    quality()
    theme_counts()
    shares, shown = kept_ids(), new_themes()
    print_table(
        ("What", "Result", "Target"),
        [
            (
                f"Texts that keep their theme id (banking, {TEXTS_AN_UPDATE} texts an update)",
                f"{mean(shares):.1%}, at worst {min(shares):.1%}",
                against(100 * mean(shares), 95),
            ),
            (
                "New themes of 30 texts in 100,000, shown at the next update",
                f"{sum(shown)} of {len(shown)}",
                against(sum(shown), len(shown)),
            ),
        ],
    )


if __name__ == "__main__":
    main()
