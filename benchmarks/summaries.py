"""The default method's summaries and answers beside a TF-IDF peer, and the time that quoting takes."""

import re
import time
from collections import defaultdict
from collections.abc import Callable
from statistics import fmean
from typing import Any

import numpy as np
from msgspec.structs import replace
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.harness import DATA, against, comment_stream, json_lines, print_table, score
from benchmarks.methods import WORDS, cell, summarize, texts_of
from whisk_core import Whisk
from whisk_core.assemble import assemble
from whisk_core.engine import Engine
from whisk_core.query import answer
from whisk_core.quoting import extract, traverse
from whisk_schemas.inputs import Text, Texts, Tick
from whisk_schemas.settings import Settings
from whisk_schemas.stages import UNTHEMED, Candidates, Excerpt, Job

SETS = ("opinosis", "reviews", "arguments", "hearings")
RELEVANCE = 0.7  # against novelty, in the peer's maximal marginal relevance


def streams_of(name: str) -> dict[str, list[Text]]:
    streams = defaultdict(list)
    for row in json_lines(texts_of(name).read_text(encoding="utf-8")):
        streams[row["stream"]].append(Text(row["text"], row["id"], row.get("author")))
    return streams


class Peer:
    """Sentences near the TF-IDF centroid, or near a query, chosen by maximal marginal relevance."""

    def __init__(self, texts: list[Text]) -> None:
        self.sentences = [each for text in texts for each in re.split(r"(?<=[.!?])\s+", text.text) if each.strip()]
        self.lengths = np.array([len(each.split()) for each in self.sentences])
        self.vectorizer = TfidfVectorizer(stop_words="english", sublinear_tf=True)
        self.vectors = self.vectorizer.fit_transform(self.sentences)

    def summary(self, words: int, query: str | None = None) -> str:
        aim = self.vectorizer.transform([query]).toarray()[0] if query else np.ravel(self.vectors.mean(axis=0))
        relevance = self.vectors @ aim / (np.linalg.norm(aim) or 1)
        overlap, chosen = np.zeros(len(relevance)), []
        while (fits := (self.lengths <= words) & np.isfinite(overlap)).any():
            best = int(np.argmax(np.where(fits, RELEVANCE * relevance - (1 - RELEVANCE) * overlap, -np.inf)))
            overlap = np.maximum(overlap, self.vectors @ self.vectors[best].toarray()[0])
            overlap[best] = np.inf
            words -= self.lengths[best]
            chosen.append(self.sentences[best])
        return " ".join(chosen)


def verdict(scores: dict[str, float], rouge1: float, rouge2: float) -> str:
    return f"{against(scores['rouge1'], rouge1)}; {against(scores['rouge2'], rouge2)}"


def summaries() -> None:
    def peer(name: str) -> dict[str, float]:
        streams = streams_of(name).items()
        answers = ({"stream": stream, "summary": Peer(texts).summary(WORDS[name])} for stream, texts in streams)
        return score("summaries", name, answers)

    def mean(results: list[dict[str, float]]) -> dict[str, float]:
        return {measure: fmean(each[measure] for each in results) for measure in results[0]}

    ours, theirs = [summarize(name)[0] for name in SETS], list(map(peer, SETS))
    print_table(
        ["Summaries, ROUGE-1 / 2", *SETS, "Mean", "Target"],
        [
            ["whisk", *map(cell, ours), cell(mean(ours)), verdict(mean(ours), 34.5, 10)],
            ["TF-IDF centroid MMR", *map(cell, theirs), cell(mean(theirs)), ""],
        ],
    )


def queries() -> None:
    references = json_lines((DATA / "hearings" / "references.jsonl").read_text(encoding="utf-8"))
    words, ours, theirs = WORDS["hearings"], [], []
    for stream, texts in streams_of("hearings").items():
        model, peer = Whisk(words=words).add(texts), Peer(texts)
        for query in (row["query"] for row in references if row["stream"] == stream and row.get("query")):
            asked = {"stream": stream, "query": query}
            ours.append(asked | {"summary": " ".join(quote.text for quote in model.summary(query).summary)})
            theirs.append(asked | {"summary": peer.summary(words, query)})
    scores = score("summaries", "hearings", ours)
    print_table(
        ["Answers to queries, ROUGE-1 / 2", "hearings", "Target"],
        [
            ["whisk", cell(scores), verdict(scores, 32, 8.5)],
            ["TF-IDF search MMR", cell(score("summaries", "hearings", theirs)), ""],
        ],
    )


def milliseconds(work: Callable[[], Any], repeats: int = 7) -> float:
    times = []
    for _ in range(repeats):
        started = time.thread_time()
        work()
        times.append(time.thread_time() - started)
    return 1000 * min(times)


def speed() -> None:
    rows = json_lines(comment_stream(100_000).read_text(encoding="utf-8"))
    texts, engine = [Text(row["text"], str(number)) for number, row in enumerate(rows)], Engine(Settings())
    engine.apply(Texts("comments", texts))
    outcome = engine.apply(Tick("comments"))
    themes, jobs, summary = outcome.themes, outcome.jobs, engine.summary("comments")
    assert themes
    tiny = [replace(job, excerpts=job.excerpts[:3]) for job in jobs]

    def quote(jobs: list[Job]) -> dict[int, Candidates]:
        return {job.theme: extract(traverse(job)) for job in jobs}

    def search() -> None:
        kept = ((Excerpt(seq, text), UNTHEMED) for seq, text in enumerate(texts * 10))
        answer(summary, "card payment declined abroad", kept, engine.settings)

    candidates, excerpts = quote(jobs), sum(len(job.excerpts) for job in jobs)
    timings = [
        ("Large themes, for each 150 excerpts", milliseconds(lambda: quote(jobs)) * 150 / excerpts, 3),
        ("One theme of 3 excerpts", milliseconds(lambda: quote(tiny)) / len(tiny), 1),
        (f"Assembling {len(themes.themes)} themes", milliseconds(lambda: assemble(themes, candidates)), 10),
    ]
    table = [[name, f"{took:.2f}", against(took, target, at_most=True)] for name, took, target in timings]
    table.append(["A query over 1,000,000 comments", f"{milliseconds(search, 1):,.0f}", ""])
    print_table(["Quoting", "CPU milliseconds", "Target"], table)


def main() -> None:
    summaries()
    queries()
    speed()


if __name__ == "__main__":
    main()
