import csv
import io
import json

import pytest
from rouge_score.rouge_scorer import RougeScorer

from whisk_core import summarize
from whisk_core.evaluation.scoring import entity_coverage

REFERENCE = "The night bus makes commuters late, and the library helps children study."


def test_scores_are_those_of_the_summaries_that_summarize_gives(whisk, write, comments):
    rows = [{"references": [REFERENCE]}, {"query": "catalogue", "references": "The catalogue helps."}]
    files = (write("texts.jsonl", comments), "--references", write("references.jsonl", rows))
    printed = whisk("evaluate", *files, "--methods", "lead,lexrank", "--words", 20, "--format", "json")
    results = list(map(json.loads, printed.splitlines()))
    assert [(each["method"], each["task"]) for each in results] == [
        (method, task) for task in ("summaries", "queries") for method in ("lead", "lexrank")
    ]
    summary = " ".join(quote.text for quote in summarize(comments, method="lexrank", words=20).summary)
    expected = RougeScorer(["rougeL"], use_stemmer=True).score(REFERENCE, summary)["rougeL"]
    assert tuple(results[1]["rouge"]["L"].values()) == pytest.approx(tuple(expected))


def test_the_table_has_every_measure(whisk, write, comments, tmp_path):
    (tmp_path / "gold.txt").write_text(REFERENCE, encoding="utf-8-sig")
    arguments = ("evaluate", write("texts.jsonl", comments), "--references", tmp_path / "gold.txt", "--method", "lead")
    header, *rows = csv.reader(io.StringIO(whisk(*arguments, "--format", "csv")))
    assert header[3:] == ["R-1", "R-2", "R-3", "R-4", "R-L", "R-SU4", "Entities", "Seconds"]
    assert [row[2] for row in rows] == ["f1", "precision", "recall"]
    assert rows[2][3:9] == whisk(*arguments).splitlines()[3].split()[1:]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"stream": "other", "references": ["A."]}, "line 1: this reference is for the stream 'other'"),
        ({"summary": "A."}, "line 1: Object missing required field `references`"),
        ({"references": [" "]}, "line 1: a reference summary is empty"),
    ],
)
def test_bad_references_are_explained(whisk, write, comments, row, message):
    files = (write("texts.jsonl", comments), "--references", write("references.jsonl", [row]))
    assert f"references.jsonl, {message}" in whisk("evaluate", *files, "--method", "lead", status=2)


def test_entity_coverage():
    references = ["The dam on Lake Orrin cost $4 million."]
    assert entity_coverage("they swim in lake orrin", references) == 0.5
    assert entity_coverage("Lake Orrington", references) == 0
    assert entity_coverage("Anything.", ["No names here."]) is None
