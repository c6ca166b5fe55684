"""`whisk ingest`: send files or standard input to Kafka."""

import argparse
import logging
import signal
from contextlib import suppress
from pathlib import Path

from whisk_schemas.errors import WhiskError
from whisk_services.allocator import reuse_freed_memory
from whisk_services.cli.input_flags import add_input_flags, read_options_from
from whisk_services.cli.kafka_flags import add_connection_flags, add_service_flags, connection_from
from whisk_services.readers import read
from whisk_services.reports.wording import counted

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="files or folders; - is standard input")
    parser.add_argument(
        "--follow", action="store_true", help="keep reading as the files grow, from where it last stopped"
    )
    add_input_flags(parser)
    add_connection_flags(parser, connect_timeout=30)
    add_service_flags(parser)


def run(args: argparse.Namespace) -> int:
    connection, options = connection_from(args), read_options_from(args)
    for name in args.files:
        if name != "-" and not Path(name).exists():
            raise WhiskError(f"{name}: no such file or folder")
        if args.follow and Path(name).is_dir():
            raise WhiskError(f"{name}: a folder cannot be followed; name the files in it")
    from kafka.errors import KafkaError

    from whisk_services.ingest import STAGE, Ingest
    from whisk_services.ingest.following import Following
    from whisk_services.kafka.clients import new_producer
    from whisk_services.kafka.monitor import Monitor
    from whisk_services.kafka.records import Sender
    from whisk_services.kafka.topics import FOLLOWED, PARTS, TEXTS, ensure_topics

    reuse_freed_memory()
    live = args.follow or "-" in args.files
    monitor = Monitor(connection, STAGE)
    if live or args.metrics_port is not None:
        monitor.listen(args.metrics_host, args.metrics_port)
    kinds = (TEXTS, PARTS, FOLLOWED) if args.follow else (TEXTS, PARTS)
    topics = ensure_topics(connection, args.partitions, args.replication, kinds)
    monitor.watch_broker()
    monitor.beat(next_within=float("inf"))  # A quiet input is no fault.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    ended = False
    try:
        ingest, sender = Ingest(), Sender(new_producer(connection), topics)
        try:
            with suppress(KeyboardInterrupt):
                if args.follow:
                    Following(connection, topics, ingest, options, args.files).run()
                else:
                    ingest.send(sender, read(args.files, options, live=live), live=live)
                ended = True
        finally:
            ingest.finish(sender)
            rejected = f", and {counted(ingest.rejected, 'rejected row')}" if ingest.rejected else ""
            log.info("Sent %s to %s%s", counted(ingest.texts, "text"), topics[TEXTS].name, rejected)
    except KafkaError as error:
        advice = "texts with ids can be sent again without being counted twice"
        raise WhiskError(f"Kafka at {connection.kafka} did not take everything ({error}); {advice}") from None
    if not ended and not live:
        log.warning("Stopped before the end of the input")
        return 130
    return 0
