"""Finds the subcommand, runs it, and turns the user's mistakes into one clear line."""

import argparse
import gc
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from whisk_schemas.errors import WhiskError
from whisk_services.cli.environment import apply_environment
from whisk_services.cli.messages import show_messages

COMMANDS = {
    "summarize": "themes, counts and quotes from files or standard input",
    "serve": "the live service and its page, with no broker",
    "run": "one service on Kafka, or all of them",
    "ingest": "send files to Kafka",
    "subscribe": "print summaries or events from Kafka",
    "pullquotes": "pull quotes from a hearing, as in the WHISK thesis",
    "topics": "browse LDA topics as a web page",
    "evaluate": "compare methods on your texts and reference summaries",
    "train": "train a relevance filter or a ranker",
    "models": "install the tagger and tokenizer that the papers' presets need",
}
USAGE_ERROR, INTERRUPTED, PIPE_CLOSED = 2, 130, 141


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="whisk", description="Live themes with exact counts and verbatim quotes.")
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, description in COMMANDS.items():
        command = commands.add_parser(name, help=description, description=description, allow_abbrev=False)
        if list(arguments[:1]) == [name]:  # only the chosen command is imported
            module = import_module(f"whisk_services.cli.{name}")
            module.add_arguments(command)
            apply_environment(command, arguments)
            command.set_defaults(run=module.run)
    args = parser.parse_args(arguments)
    if args.version:
        from importlib.metadata import version

        print("whisk", version("whisk-stream"))
        parser.exit()
    if "run" not in args:
        parser.print_help(sys.stderr)
        parser.exit(USAGE_ERROR)
    return args


def main(arguments: Sequence[str] | None = None) -> int:
    # whisk runs its own threads, and idle BLAS threads would spin on their cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # imports and batches make many objects, and hardly any cycles
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    show_messages()
    try:
        args = parse(sys.argv[1:] if arguments is None else arguments)
        status = args.run(args) or 0
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except WhiskError as error:
        logging.error("%s", error)
    except OSError as error:
        logging.error("%s", f"{error.filename}: {error.strerror}" if error.filename else error)
    except KeyboardInterrupt:
        return INTERRUPTED
    finally:
        gc.freeze()  # the process is ending, so collecting would only delay it
    return USAGE_ERROR
