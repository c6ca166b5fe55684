"""`whisk subscribe`: each stream's latest summary, then every update."""

import argparse
import signal
import sys
from contextlib import suppress

import msgspec

from whisk_schemas.errors import WhiskError
from whisk_services.cli.kafka_flags import add_connection_flags, connection_from
from whisk_services.reports import FORMATS
from whisk_services.reports.live import LiveReport, event_line
from whisk_services.reports.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=FORMATS, default="text", help="default: text")
    parser.add_argument("--stream", metavar="NAME", help="only this stream")
    parser.add_argument("--events", action="store_true", help="show what happens to themes, in place of summaries")
    parser.add_argument("--once", action="store_true", help="stop after what has been published so far")
    add_connection_flags(parser, connect_timeout=None)


def run(args: argparse.Namespace) -> None:
    connection = connection_from(args)
    if args.events and args.format not in ("text", "json"):
        raise WhiskError("events come as --format text or json")
    from whisk_services.kafka import subscriber

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        if args.events:
            for event in subscriber.events(connection, args.stream, follow=not args.once):
                as_text = f"{printable(event.stream)}: {event_line(event)}"
                print(msgspec.json.encode(event).decode() if args.format == "json" else as_text, flush=True)
            return
        with LiveReport(args.format, sys.stdout) as report:
            for summaries in subscriber.summary_batches(connection, args.stream, follow=not args.once):
                report.update(summaries)
