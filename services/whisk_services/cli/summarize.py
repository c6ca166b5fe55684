"""`whisk summarize`: a file is a stream that ends."""

import argparse
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from whisk_schemas.errors import WhiskError
from whisk_schemas.settings import Settings
from whisk_services.allocator import reuse_freed_memory
from whisk_services.cli.flags import add_settings, check_graph_settings, settings_from
from whisk_services.cli.input_flags import add_input_flags, read_options_from
from whisk_services.cli.messages import Progress
from whisk_services.readers import ReadOptions, read
from whisk_services.reports import FORMATS, write_report

if TYPE_CHECKING:
    from whisk_services.file_run import FileRun

_UPDATE_SECONDS = 0.5
_UPDATE_SHARE = 4  # a busy pipe spends at most a fifth of its time on updates


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "whisk summarize FILE... [options]"
    parser.add_argument("files", nargs="*", metavar="FILE", help="files or folders; - is standard input")
    parser.add_argument("--format", choices=FORMATS, default="text", help="of the report (default: text)")
    parser.add_argument("--query", action="append", default=[], help="answer this with quotes; may be repeated")
    parser.add_argument("--assignments", metavar="OUT", help="write each text's theme, as JSON lines")
    parser.add_argument("--texts", metavar="OUT", help="write the texts as read, which offsets refer to, as JSON lines")
    parser.add_argument("--live", action="store_true", help="keep reading a pipe, and print updates as texts arrive")
    add_settings(parser)
    add_input_flags(parser)


def run(args: argparse.Namespace) -> None:
    if not args.files and sys.stdin.isatty():
        raise WhiskError("name a file to summarize, or - for standard input")
    files, settings, options = args.files or ["-"], settings_from(args), read_options_from(args)
    check_graph_settings(settings)
    for output in filter(None, (args.assignments, args.texts)):
        _check_output(Path(output), files)

    reuse_freed_memory()
    (_follow if args.live else _summarize)(files, options, settings, args)


def _start(settings: Settings, args: argparse.Namespace) -> "FileRun":
    from whisk_services.file_run import FileRun

    return FileRun(settings, args.query, keep_texts=args.format == "html" or bool(args.texts))


def _summarize(files: list[str], options: ReadOptions, settings: Settings, args: argparse.Namespace) -> None:
    from whisk_services.preparing import prepared_batches

    progress = Progress(files)
    with prepared_batches(files, options, settings, progress.read) as batches:
        file_run = _start(settings, args)
        for prepared in batches:
            file_run.add(prepared)
            progress.counted(len(prepared.content))
    file_run.ensure_stream(options.stream)
    summaries = file_run.finish()
    progress.clear()
    _write_files(file_run, args)
    write_report(summaries, args.format, sys.stdout, file_run.sources(summaries) if args.format == "html" else {})


def _follow(files: list[str], options: ReadOptions, settings: Settings, args: argparse.Namespace) -> None:
    from whisk_core.ahead import ahead
    from whisk_core.preprocess import preprocess
    from whisk_services.reports.live import LiveReport

    file_run = _start(settings, args)
    batches = ahead(partial(preprocess, settings=settings), read(files, options, live=True), _UPDATE_SECONDS / 4)
    latest = {}
    with LiveReport(args.format, sys.stdout) as report:

        def update() -> None:
            summaries, events = file_run.tick(time.time())
            latest.update({(each.stream, each.query): each for each in summaries})
            if summaries:
                report.update(summaries, events)

        due = time.monotonic() + _UPDATE_SECONDS
        with _stop_requests() as stopped:
            for prepared in batches:
                if prepared is not None:
                    prepared.batch.received = time.time()
                    file_run.add(prepared)
                if stopped.is_set():
                    break
                if (started := time.monotonic()) >= due:
                    update()
                    due = time.monotonic() + max(_UPDATE_SECONDS, _UPDATE_SHARE * (time.monotonic() - started))
        file_run.ensure_stream(args.stream)
        update()
        _write_files(file_run, args)
        if args.format == "html":
            report.sources = file_run.sources(list(latest.values()))


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Ctrl-C and SIGTERM end a live run between batches, so that its last report is whole."""
    stopped = threading.Event()
    before = {each: signal.signal(each, lambda *_: stopped.set()) for each in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stopped
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)


def _check_output(path: Path, inputs: list[str]) -> None:
    """Before the work, not after it."""
    if path.is_dir() or not path.parent.is_dir():
        raise WhiskError(f"cannot write {path}: {'it is a folder' if path.is_dir() else 'its folder does not exist'}")
    if path.is_file() and any(Path(each).exists() and path.samefile(each) for each in inputs):
        raise WhiskError(f"{path} is an input, so whisk will not write over it")


def _write_files(file_run: "FileRun", args: argparse.Namespace) -> None:
    for name, write in ((args.assignments, file_run.write_assignments), (args.texts, file_run.write_texts)):
        if name == "-":
            write(sys.stdout.buffer)
        elif name:
            with open(name, "wb") as out:
                write(out)
