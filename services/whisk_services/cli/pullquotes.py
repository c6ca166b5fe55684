"""`whisk pullquotes`: the thesis's Digital Democracy driver. A hearing goes in and its pull quotes come out."""

import argparse
import logging
import sys

from whisk_services.cli.flags import add_settings, settings_from
from whisk_services.cli.input_flags import add_input_flags, read_options_from
from whisk_services.cli.references import read_streams
from whisk_services.pullquotes.columns import COLUMN_NAMES, with_details
from whisk_services.pullquotes.formats import WRITERS

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="hearings, one utterance a row; - is standard input")
    parser.add_argument(
        "--format",
        choices=WRITERS,
        default="lines",
        help="csv compares all three graphs and both selections, unless --graph or --selection names one",
    )
    for detail in COLUMN_NAMES:
        parser.add_argument(f"--{detail}-column", metavar="COLUMN", help=f"the column with each utterance's {detail}")
    add_input_flags(parser)
    add_settings(parser, only=("method", "words", "graph_options"), methods=("thesis", "opinosis", "spork"))


def run(args: argparse.Namespace) -> None:
    from whisk_services.pullquotes.choice import BASE, pull_quotes

    settings = settings_from(args, BASE)
    hearings = read_streams(args.files, read_options_from(args))
    columns = {detail: getattr(args, f"{detail}_column") for detail in COLUMN_NAMES}
    found = {
        name: pull_quotes(with_details(utterances, columns), settings, compare=args.format == "csv")
        for name, utterances in hearings.items()
    }
    if not any(found.values()):
        log.warning("Found nothing to quote")
    WRITERS[args.format](found, sys.stdout)
