"""Invented summaries."""

import io

from whisk_schemas.summary import Counts, Quote, Summary, Theme
from whisk_services.reports import write_report


def quote(text, id="1", theme=1, copies=1, start=0, **fields):
    return Quote(text, id, start, start + len(text), theme, copies, **fields)


def theme(id, label, count, quotes, **fields):
    return Theme(id, label, count, **{"distinct": count, "mentions": count, "quotes": quotes} | fields)


def summary_of(themes, best=(), stream="default", query=None, **counts):
    themed = sum(each.count for each in themes)
    return Summary(stream, query, 1, Counts(themed + sum(counts.values()), themed, **counts), themes, list(best))


def consultation():
    bus = quote("Keep the night bus.", "b1", author="resident-12", time=1_772_445_600, copies=4)
    bins = quote("The bins […] overflow.", "r1", 2, verbatim=False, notes={"cuts": [[9, 20]]})
    trees = quote("People want trees.", "t1", 3, verbatim=False, meta={"position": 3723.4})
    themes = [
        theme(1, "night bus", 1200, [bus], distinct=900, rising=True, breakdown={"stance": {"for": 700, "no": 500}}),
        theme(2, "bins", 590, [bins], mentions=640),
        theme(3, "trees", 10, [trees]),
        theme(4, "secret label", 100, [quote("A secret quote.", "s1", 4)], hidden=True),
    ]
    summary = summary_of(themes, [bus], unthemed=100, empty=3, rejected=2)
    summary.unthemed = [quote("My cat is missing.", "u1", None)]
    summary.rejections = {"invalid JSON": 2}
    return summary


def everywhere(words):
    """A summary with the same words in every place where users' text can appear."""
    said = quote(words, words, author=words, notes={"side": words})
    themes = [theme(number, words, 5, [said], breakdown={words: {words: 5}}) for number in (1, 2, 3)]
    summary = summary_of(themes, [said], stream=words, unthemed=1, rejected=1)
    summary.unthemed, summary.rejections = [said], {words: 1}
    return summary


def written(format, *summaries, sources={}):  # noqa: B006
    out = io.StringIO()
    write_report(summaries, format, out, sources)
    return out.getvalue()
