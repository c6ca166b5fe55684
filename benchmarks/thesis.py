"""The graph code against the thesis's times, and the thesis's experiments again."""

import argparse
import gzip
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from benchmarks.harness import DATA, against, json_lines, print_table
from tests.graph import oracle
from whisk_core.evaluation.rouge import mean_score, rouge
from whisk_core.graph import PathSet, build_graph, find_paths
from whisk_core.text.analysis import analyze
from whisk_core.thesis.cluster_graph import ClusterGraph
from whisk_core.thesis.keywords import chi_squared
from whisk_core.thesis.model import Cluster, Corpus

GRAPHS = ("pri", "sentence", "numeric")
TABLE_5_2 = {"preset": "table-5.2", "words": 100_000}
THESIS_SECONDS = {"pri": 70.4, "sentence": 22.8, "numeric": 2.3}  # building and traversal, table A.1
THESIS_ROUGE = {  # recall, precision and F of ROUGE-1 and ROUGE-2, table 5.7
    "pri": (0.3954, 0.1212, 0.1584, 0.0824, 0.0221, 0.0295),
    "sentence": (0.4240, 0.1144, 0.1520, 0.0948, 0.0174, 0.0259),
    "numeric": (0.3791, 0.1221, 0.1558, 0.0768, 0.0183, 0.0259),
}
THESIS_OVERLAP = {"sentence": 0.6249, "numeric": 0.5386}  # table 5.6


def streams(name: str) -> dict[str, list[str]]:
    found = defaultdict(list)
    for row in json_lines((DATA / name / "texts.jsonl").read_text(encoding="utf-8")):
        found[row["stream"]].append(row["text"])
    return found


def best_time(work: Callable[[], object], repeats: int = 7) -> float:
    def once() -> float:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    return min(once() for _ in range(repeats))


def hearing_graph(words: int, graph: str) -> ClusterGraph:
    """One cluster with this many words in its graph, which is how the thesis counts them."""
    utterances = [text for texts in streams("hearings").values() for text in texts]
    corpus = Corpus(utterances, TABLE_5_2 | {"tokenizer": "whisk", "graph": graph})
    owners = corpus.terms.text[corpus.terms.content]
    cluster = Cluster(corpus, corpus.texts[: owners[words] + 1])
    cluster.summarize()
    return cluster.graphs[graph]


def build_and_traverse(cluster: ClusterGraph) -> PathSet:
    graph = build_graph(cluster.graph.nodes, cluster.graph.sentence_ends, cluster.graph.size)
    weights = cluster.by_node(cluster.tfidf)
    paths = find_paths(graph, weights, kind=cluster.recipe.graph, min_redundancy=cluster.min_redundancy)
    paths.best(cluster.recipe.top_paths, cluster.recipe.max_path_similarity)
    return paths


def speed() -> None:
    rows = []
    for kind in GRAPHS:
        cluster = hearing_graph(45_000, kind)
        seconds = best_time(partial(build_and_traverse, cluster))
        sentences, weights = oracle.sentences_of(cluster.graph), cluster.by_node(cluster.tfidf).tolist()
        started = time.perf_counter()
        expected = oracle.redundant_sequences(oracle.Graph(sentences, kind), weights, cluster.min_redundancy)
        oracle.top_sequences({path: found[1] for path, found in expected.items()}, 20, 0.3)
        literal = time.perf_counter() - started
        same = oracle.same_paths(oracle.listed(build_and_traverse(cluster)), expected)
        target = against(literal / seconds, 1000) if literal > 10 else against(seconds * 1000, 30, at_most=True)
        times = f"{seconds * 1000:.1f}", f"{literal:.2f}", f"{literal / seconds:,.0f}", THESIS_SECONDS[kind]
        rows.append((kind, len(expected), "yes" if same else "NO", *times, target if kind == "pri" else ""))
    header = "Paths", "Same as the oracle", "whisk, ms", "Oracle, s", "Times faster", "Thesis, s", "Target"
    print_table(("Graph of 45,000 words", *header), rows)

    milliseconds = best_time(partial(chi_squared, cluster.terms)) * 1000
    row = "Chi-squared query words, ms", f"{milliseconds:.1f}", against(milliseconds, 100, at_most=True)
    print_table(("Measure", "whisk", "Target"), [row])


def threads() -> None:
    rows = json_lines(gzip.decompress((DATA / "long_comments/texts.jsonl.gz").read_bytes()).decode())
    analysis = analyze(list(dict.fromkeys(row["text"] for row in rows)))
    graph = build_graph(analysis.stem, analysis.token_ends, len(analysis.stems), ~analysis.stop)
    search = partial(find_paths, graph, np.ones(graph.size), min_redundancy=5)
    turns = [[best_time(partial(search, threads=count), 1) for count in (1, 2)] for _ in range(5)]
    one, two = map(min, zip(*turns, strict=True))
    row = f"{len(graph.nodes):,}", f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}", against(one / two, 1.7)
    print_table(("Words in a PRI graph", "One thread, s", "Two threads, s", "Times faster", "Target"), [row])


def rouge_experiment(options: dict[str, Any]) -> None:
    """Section 5.2: every extracted sentence, stemmed, without stop words."""
    references = json_lines((DATA / "opinosis/references.jsonl").read_text(encoding="utf-8"))
    corpora = {name: Corpus(texts, options) for name, texts in streams("opinosis").items()}
    rows = []
    for graph in GRAPHS:
        scores, lengths = [], []
        for row in references:
            quotes = [quote for cluster in corpora[row["stream"]].clusters for quote in cluster.summarize(graph=graph)]
            summary = " ".join(quote.text for quote in quotes)
            lengths.append(len(quotes))
            # Leaving each reference out in turn, and averaging over the rest, comes to the plain average.
            scores.append(rouge(summary, row["references"], measures=("1", "2"), stop_words=ENGLISH_STOP_WORDS))
        means = [mean_score(each[measure] for each in scores) for measure in "12"]
        ours = [value for mean in means for value in (mean.recall, mean.precision, mean.f1)]
        cells = (f"{value:.3f} ({theirs:.3f})" for value, theirs in zip(ours, THESIS_ROUGE[graph], strict=True))
        rows.append((graph, *cells, f"{fmean(lengths):.1f}", lengths.count(0)))
    measures = (f"ROUGE-{n} {part}" for n in "12" for part in ("recall", "precision", "F"))
    print_table(("Graph: whisk (thesis)", *measures, "Sentences", "Topics with none"), rows)


def overlap_experiment(options: dict[str, Any]) -> None:
    """Section 5.1.1: Jaccard similarity with the PRI graph's sentences, in clusters of 200 words or more."""
    overlaps = defaultdict(list)
    for texts in streams("hearings").values():
        for cluster in Corpus(texts, options).clusters:
            found = {graph: [quote.text for quote in cluster.summarize(graph=graph)] for graph in GRAPHS}
            for graph in THESIS_OVERLAP:
                shorter = min(len(found["pri"]), len(found[graph]))
                if shorter and len(cluster.graphs["pri"].graph.nodes) >= 200:
                    one, other = set(found["pri"][:shorter]), set(found[graph][:shorter])
                    overlaps[graph].append(len(one & other) / len(one | other))
    rows = (
        (graph, f"{fmean(found):.2f}", f"{THESIS_OVERLAP[graph]:.2f}", len(found)) for graph, found in overlaps.items()
    )
    print_table(("Overlap with pri", "whisk", "Thesis", "Clusters"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("speed", "threads", "experiments"))
    parser.add_argument("--tokenizer", choices=("nltk", "whisk"), default="nltk", help="for the experiments")
    args = parser.parse_args()
    if args.only in (None, "speed"):
        speed()
    if args.only in (None, "threads"):
        threads()
    if args.only in (None, "experiments"):
        rouge_experiment(TABLE_5_2 | {"tokenizer": args.tokenizer})
        overlap_experiment(TABLE_5_2 | {"tokenizer": args.tokenizer})


if __name__ == "__main__":
    main()
