"""The rankers' targets: LexRank beside sumy, memory on 200,000 sentences, the NoDAPL pipeline and its filter."""

import argparse
import gzip
import random
import re
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import DATA, WHISK, against, comment_stream, json_lines, print_table, run, score
from benchmarks.methods import WORDS, cell, summarize, texts_of
from whisk_core.methods import get_method
from whisk_core.news.sentences import whole_job
from whisk_schemas.inputs import Text
from whisk_schemas.settings import Settings
from whisk_schemas.stages import Candidates, ThemeCounts, Traversal

RANKERS = ("lexrank", "centroid", "classy", "hmm", "tfidf", "lda", "nodapl")
SEEDS = range(5)


def rows_of(path: Path) -> list[dict[str, Any]]:
    content = path.read_bytes()
    return json_lines((gzip.decompress(content) if path.suffix == ".gz" else content).decode())


class SumyTokenizer:
    """sumy's own tokenizer needs a download. This one is quicker, which is to sumy's advantage."""

    language = "english"
    to_sentences = staticmethod(re.compile(r"(?<=[.!?])\s+").split)
    to_words = staticmethod(re.compile(r"[^\W\d_]+").findall)


def hearings() -> dict[str, list[str]]:
    streams: dict[str, list[str]] = {}
    for row in rows_of(texts_of("hearings")):
        streams.setdefault(row["stream"], []).append(row["text"])
    return streams


def whisk_lexrank() -> tuple[dict[str, float], float]:
    """The job that sumy does: one summary of each whole hearing, with no themes, labels or quotes for them."""
    method, settings = get_method("lexrank"), Settings(method="lexrank", words=WORDS["hearings"])

    def summary_of(texts: list[str]) -> str:
        found = method.extract(Traversal(whole_job(list(map(Text, texts)), settings), []))
        assert isinstance(found, Candidates)
        quotes = method.select([(ThemeCounts(0, 1, 1, 1, 0, {}), found)], settings)
        return " ".join(quote.text for quote in quotes)

    summary_of(["This loads the compiled code."])
    streams, started = hearings(), time.perf_counter()
    answers = [{"stream": stream, "summary": summary_of(texts)} for stream, texts in streams.items()]
    seconds = time.perf_counter() - started
    return score("summaries", "hearings", answers), seconds


def sumy_lexrank() -> tuple[dict[str, float], float]:
    from sumy.nlp.stemmers import Stemmer
    from sumy.parsers.plaintext import PlaintextParser
    from sumy.summarizers.lex_rank import LexRankSummarizer
    from sumy.utils import get_stop_words

    streams = hearings()
    summarizer = LexRankSummarizer(Stemmer("english"))
    summarizer.stop_words = get_stop_words("english")
    started, answers = time.perf_counter(), []
    for stream, texts in streams.items():
        document = PlaintextParser.from_string("\n\n".join(texts), SumyTokenizer()).document
        answers.append({"stream": stream, "summary": " ".join(map(str, summarizer(document, _within_budget)))})
    seconds = time.perf_counter() - started
    return score("summaries", "hearings", answers), seconds


def _within_budget(ranked: list[Any]) -> list[Any]:
    kept, words = [], WORDS["hearings"]
    for each in ranked:
        if (length := len(str(each.sentence).split())) <= words:
            kept.append(each)
            words -= length
    return kept


def lexrank() -> None:
    theirs, their_seconds = sumy_lexrank()
    rows = [["sumy, once loaded", f"{their_seconds:.1f}", "", cell(theirs), ""]]
    for name, measure in (
        ("whisk's ranker, once loaded", whisk_lexrank),
        ("whisk summarize, with start-up, themes and labels", lambda: summarize("hearings", "--method", "lexrank")),
    ):
        ours, seconds = min((measure() for _ in range(3)), key=lambda each: each[1])
        speed = their_seconds / seconds
        rouge = ", ".join(against(ours[each], theirs[each]) for each in ("rouge1", "rouge2"))
        rows.append([name, f"{seconds:.2f}", f"{speed:.0f}x ({against(speed, 50)})", cell(ours), rouge])
    print_table(["LexRank on hearings", "Seconds", "Speed", "ROUGE-1 / 2", "Target"], rows)


def rank_at_once(method: str, sentences: str) -> None:
    """Run in a process of its own: a stream would sample, so this ranks all the sentences as one theme."""
    chance, count = random.Random(0), int(sentences)
    with comment_stream(20_000).open() as file:
        words = [word for row in json_lines(file.read()) for word in row["text"].split() if word.isalpha()]
    starts = (chance.randrange(len(words)) for _ in range(count))
    texts = [Text(" ".join([*words[start : start + 14], *chance.sample(words, 2)]) + ".") for start in starts]
    started, steps, settings = time.perf_counter(), get_method(method), Settings(method=method)
    if steps.group:
        steps.group(texts, settings)
    steps.extract(Traversal(whole_job(texts, settings), []))
    print(time.perf_counter() - started)


def memory() -> None:
    code = "import sys; from benchmarks.rankers import rank_at_once; rank_at_once(*sys.argv[1:])"
    rows = []
    for method in RANKERS:
        small, large = (run(sys.executable, "-c", code, method, count) for count in (20_000, 200_000))
        growth = against(large.megabytes / small.megabytes, 10, at_most=True)
        rows.append([method, f"{small.megabytes:.0f}", f"{large.megabytes:.0f}", growth, f"{float(large.output):.1f}"])
    print_table(["Ranker", "MB for 20,000 sentences", "MB for 200,000", "Growth", "Seconds for 200,000"], rows)


def nodapl() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "filter.json")
        training = run(WHISK, "train", "filter", texts_of("nodapl"), "--output", model).seconds
        for name, flags, before in (("with the filter", ("--filter", model), training), ("without", (), 0)):
            scores, seconds = summarize("nodapl", "--method", "nodapl", *flags)
            rouge = f"{against(scores['rouge1'], 47.4)}, {against(scores['rouge2'], 12.7)}"
            rows.append(
                [name, cell(scores), rouge, f"{before + seconds:.1f}", against(before + seconds, 60, at_most=True)]
            )
    print_table(["NoDAPL pipeline", "ROUGE-1 / 2", "The report's", "Seconds, with training", "Target"], rows)


def relevance() -> None:
    from whisk_core.relevance import is_relevant
    from whisk_core.relevance.training import cross_validate, train_filter

    def accuracy(texts: list[str], labels: list[bool], article: str = "") -> float:
        return float(np.mean([cross_validate(texts, labels, article, seed=seed) == labels for seed in SEEDS]))

    pages = [row for row in rows_of(texts_of("nodapl")) if "label" in row]
    texts, labels = [row["text"] for row in pages], [row["label"] == "relevant" for row in pages]
    # The report's article is not in the set.
    article = rows_of(DATA / "nodapl" / "references.jsonl")[0]["references"][0]
    rows = [
        ["nodapl, with an article", f"{accuracy(texts, labels, article):.3f}", "the report: 0.762"],
        ["nodapl, without", f"{accuracy(texts, labels):.3f}", "the report: 0.684"],
    ]

    tweets, chance, results = rows_of(texts_of("crisis")), random.Random(0), []
    every, events = np.array([row["text"] for row in tweets], object), np.array([row["label"] for row in tweets])
    for event in np.unique(events):
        truth = events == event
        seen = [i for side in (truth, ~truth) for i in chance.sample(np.flatnonzero(side).tolist(), 50)]
        texts, labels = every[seen].tolist(), truth[seen].tolist()
        unseen = ~np.isin(every.astype(str), texts)
        verdicts, truth = is_relevant(every[unseen].tolist(), train_filter(texts, labels)), truth[unseen]
        validated = np.mean(cross_validate(texts, labels) == labels)
        results.append([validated, np.mean(verdicts == truth), truth[verdicts].mean(), verdicts[truth].mean()])
    validated, right, precision, recall = np.mean(results, axis=0)
    others = f"on all other tweets: accuracy {right:.3f}, precision {precision:.2f}, recall {recall:.2f}"
    rows.append(["crisis, one event against the rest", f"{validated:.3f}", others])
    print_table(["Relevance filter", "Cross-validated accuracy", "Beside"], rows)


def main() -> None:
    parts = {part.__name__: part for part in (lexrank, memory, nodapl, relevance)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    for name in parser.parse_args().only:
        parts[name]()


if __name__ == "__main__":
    main()
