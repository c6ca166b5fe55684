"""`whisk evaluate`: compare methods on one's own texts and reference summaries."""

import argparse
import csv
import sys
import time
from collections.abc import Iterator, Mapping, Sequence

import msgspec

from whisk_core.evaluation import Reference
from whisk_core.evaluation.rouge import MEASURES
from whisk_core.methods import METHODS, get_method
from whisk_schemas.inputs import Text
from whisk_schemas.settings import Settings, flat_settings
from whisk_services.cli.flags import add_settings, given_settings
from whisk_services.cli.input_flags import add_input_flags, read_options_from
from whisk_services.cli.references import REFERENCES_HELP, read_references, read_streams

FORMATS = ("text", "json", "markdown", "csv")
_WARM_UP_TEXTS = 30


class Result(msgspec.Struct):
    """One method on the summaries, or on the answers to queries. Scores run from 0 to 1."""

    method: str
    task: str
    references: int
    rouge: dict[str, dict[str, float]]
    entity_coverage: float | None
    seconds: float
    format: int = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "whisk evaluate FILE... --references FILE [options]"
    parser.add_argument("files", nargs="+", metavar="FILE", help="files or folders; - is standard input")
    parser.add_argument("--references", action="append", required=True, metavar="FILE", help=REFERENCES_HELP)
    parser.add_argument("--format", choices=FORMATS, default="text", help="of the table (default: text)")
    parser.conflict_handler = "resolve"
    add_settings(parser)
    parser.add_argument_group("methods").add_argument(
        *("--methods", "--method"),
        action="append",
        metavar="NAMES",
        help=f"any of {', '.join(METHODS)}, with commas or repeated (default: all but abstractive)",
    )
    parser.set_defaults(method=None)
    add_input_flags(parser)


def run(args: argparse.Namespace) -> None:
    settings = given_settings(args)
    named = [name for names in args.methods or () for name in names.replace(",", " ").split()]
    usual = [settings.method] if settings.graph_options.preset else [name for name in METHODS if name != "abstractive"]
    methods = list(dict.fromkeys(named)) or usual
    for name in methods:
        get_method(name)
    streams = read_streams(args.files, read_options_from(args))
    references = read_references(args.references, streams)
    each = (msgspec.structs.replace(settings, method=name) for name in methods)
    results = [result for settings in each for result in _evaluate(settings, streams, references)]
    _write(sorted(results, key=lambda result: result.task != "summaries"), args.format)


def _evaluate(
    settings: Settings, streams: Mapping[str, list[Text]], references: Sequence[Reference]
) -> Iterator[Result]:
    from whisk_core import Whisk
    from whisk_core.evaluation.scoring import score_summaries

    # So that no method's time includes loading code and models.
    Whisk(**flat_settings(settings)).add(streams[references[0].stream][:_WARM_UP_TEXTS]).summary()
    by_stream: dict[str, list[Reference]] = {}
    for reference in references:
        by_stream.setdefault(reference.stream, []).append(reference)
    done: dict[str, list[tuple[str, Reference, float]]] = {}
    for stream, wanted in by_stream.items():
        started = time.perf_counter()
        model = Whisk(**flat_settings(settings)).add(streams[stream])
        for reference in sorted(wanted, key=lambda each: each.query is not None):
            summary = " ".join(quote.text for quote in model.summary(reference.query).summary)
            before, started = started, time.perf_counter()
            done.setdefault("queries" if reference.query else "summaries", []).append(
                (summary, reference, started - before)
            )
    for task, rows in done.items():
        summaries, wanted_rows, seconds = zip(*rows, strict=True)
        scores = score_summaries(summaries, wanted_rows)
        rouge = {measure: score._asdict() for measure, score in scores.rouge.items()}
        yield Result(settings.method, task, len(rows), rouge, scores.entity_coverage, sum(seconds))


def _write(results: Sequence[Result], form: str) -> None:
    if form == "json":
        sys.stdout.writelines(msgspec.json.encode(result).decode() + "\n" for result in results)
        return
    header = ["Method", "Task", "Score", *(f"R-{measure}" for measure in MEASURES), "Entities", "Seconds"]
    rows = [header, *(row for result in results for row in _rows(result, repeat=form == "csv"))]
    if form == "csv":
        csv.writer(sys.stdout, lineterminator="\n").writerows(rows)
    elif form == "markdown":
        sys.stdout.writelines(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows[1:]])
    else:
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            cells = (cell.ljust(widths[i]) if i < 3 else cell.rjust(widths[i]) for i, cell in enumerate(row))
            print("  ".join(cells).rstrip())


def _rows(result: Result, repeat: bool) -> Iterator[list[str]]:
    """F1, precision and recall, in percent. For people, what the three rows share is written once."""
    coverage = "" if result.entity_coverage is None else f"{100 * result.entity_coverage:.1f}"
    before, after = [result.method, result.task], [coverage, f"{result.seconds:.2f}"]
    for part in ("f1", "precision", "recall"):
        yield [*before, part, *(f"{100 * result.rouge[measure][part]:.1f}" for measure in MEASURES), *after]
        if not repeat:
            before, after = ["", ""], ["", ""]
