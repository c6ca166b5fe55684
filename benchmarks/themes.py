"""Theme quality beside a peer, the number of themes found, how long ids last, and how soon a new theme shows."""

import random
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.harness import DATA, WHISK, against, comment_stream, json_lines, print_table, run, score
from whisk_core import Whisk, summarize

SETS = ("arguments", "banking", "crisis")
BEST_PEER_ARI = {"arguments": 17.9, "banking": 49.3, "crisis": 75.8}
SUBSETS = {"banking": (3, 5, 10, 20, 40), "crisis": (3, 6)}
TEXTS_AN_UPDATE = 500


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
        run(WHISK, "summarize", DATA / name / "texts.jsonl", "--format", "json", "--assignments", out)
        return json_lines(out.read_text(encoding="utf-8"))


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
    ours = {name: score("themes", name, whisk_themes(name)) for name in SETS}
    peer = {name: score("themes", name, peer_themes(name)) for name in SETS}
    table = [
        (
            *(name, f"{ours[name]['nmi']} / {ours[name]['ari']}", f"{peer[name]['nmi']} / {peer[name]['ari']}"),
            *(
                f"{ours[name]['themes']} of {ours[name]['true_themes']}",
                against(ours[name]["ari"], BEST_PEER_ARI[name]),
            ),
        )
        for name in SETS
    ]
    nmi, ari, peer_nmi, peer_ari = (
        mean(each[name][key] for name in SETS) for each in (ours, peer) for key in ("nmi", "ari")
    )
    table.append(
        (
            "mean",
            f"{nmi:.1f} / {ari:.1f}",
            f"{peer_nmi:.1f} / {peer_ari:.1f}",
            "",
            f"{against(nmi, 70)} / {against(ari, 54)}",
        )
    )
    print_table(("Set", "whisk, NMI / ARI", "TF-IDF k-means, told k", "Themes found", "Target"), table)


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
    texts, model, before, shares = [row["text"] for row in rows_of("banking")], Whisk(), {}, []
    for start in range(0, len(texts), TEXTS_AN_UPDATE):
        now = model.add(texts[start : start + TEXTS_AN_UPDATE]).assignments()
        if start >= len(texts) / 5:
            shares.append(mean(now[text] == theme for text, theme in before.items() if theme is not None))
        before = now
    return shares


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
