"""`whisk run`: one of the services on Kafka, or all of them."""

import argparse
import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from whisk_schemas.errors import WhiskError
from whisk_services.allocator import reuse_freed_memory
from whisk_services.cli.flags import add_settings, check_graph_settings, settings_from
from whisk_services.cli.kafka_flags import add_connection_flags, add_service_flags, connection_from
from whisk_services.kafka.supervisor import supervise
from whisk_services.readers.column_names import ROLES
from whisk_services.readers.options import ReadOptions
from whisk_services.server.access import Access, access_from, add_access_flags

if TYPE_CHECKING:
    from whisk_services.kafka.service import Service

STAGES = ("preprocessor", "clusterer", "traverser", "extractor", "publisher")
TICK_SECONDS = 0.5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("stage", choices=(*STAGES, "all"), metavar="STAGE", help=f"{', '.join(STAGES)} or all")
    add_connection_flags(parser, connect_timeout=None)
    add_service_flags(parser)

    flag = parser.add_argument_group(
        "preprocessor", "Read topics that you already have, beside whisk's own."
    ).add_argument
    flag("--input-topic", action="append", metavar="TOPIC", help="a topic of JSON or msgpack objects; may be repeated")
    flag("--stream", metavar="NAME", help="put all its texts in this stream")
    for role in ("text", *ROLES):
        names = f"--{role}-field", f"--{role}-column"
        flag(*names, metavar="FIELD", help=f"the field with the {role}; a.b reaches inside (default: {role})")

    parser.add_argument_group("clusterer").add_argument(
        "--tick-interval",
        type=float,
        default=TICK_SECONDS,
        metavar="SECONDS",
        help=f"between updates of a changing stream; 0 updates only at the end of a file (default: {TICK_SECONDS})",
    )
    publisher = parser.add_argument_group("publisher")
    publisher.add_argument(
        "--data", type=Path, default=Path("whisk-data"), metavar="DIR", help="for its texts (default: whisk-data)"
    )
    publisher.add_argument("--no-api", action="store_true", help="only write the topics: no page, API or data folder")
    add_access_flags(publisher)
    add_settings(parser)


def run(args: argparse.Namespace) -> int:
    connection = connection_from(args)
    check_graph_settings(settings_from(args))
    if not args.tick_interval >= 0:
        raise WhiskError("--tick-interval must be 0 or more")
    if args.stage == "all":
        return supervise({stage: _command(stage, args) for stage in STAGES})

    from whisk_services.kafka.service import run_service

    reuse_freed_memory()
    metrics = args.metrics_host, args.metrics_port
    run_service(args.stage, connection, args.partitions, args.replication, metrics, partial(_run_stage, args=args))
    return 0


def _command(stage: str, args: argparse.Namespace) -> list[str]:
    """This command again, for one stage."""
    words = sys.argv[1:]
    values = {place for place in range(1, len(words)) if words[place - 1] in _flags_set_to("all", args)}
    words[next(place for place, word in enumerate(words) if word == "all" and place not in values)] = stage
    if args.metrics_port:
        words += ["--metrics-port", str(args.metrics_port + STAGES.index(stage))]
    return [sys.executable, *sys.orig_argv[1 : 1 - len(sys.argv)], *words]


def _flags_set_to(word: str, args: argparse.Namespace) -> set[str]:
    given = {name: value if isinstance(value, list | tuple) else [value] for name, value in vars(args).items()}
    return {f"--{name.replace('_', '-')}" for name, values in given.items() if word in map(str, values)}


def _run_stage(service: "Service", args: argparse.Namespace) -> None:
    stage, settings = import_module(f"whisk_services.{service.stage}"), settings_from(args)
    if service.stage == "preprocessor":
        fields = {f"{role}_column": getattr(args, f"{role}_field") for role in ROLES}
        mapping = ReadOptions(stream=args.stream, text_columns=(args.text_field or "text",), **fields)
        stage.run(service, settings, args.input_topic or (), mapping)
    elif service.stage == "clusterer":
        stage.run(service, settings, args.tick_interval)
    elif service.stage == "publisher" and not args.no_api:
        from whisk_services.publisher.api import serve

        access = access_from(args)
        stage.run(service, partial(serve, service, settings, args.data, access, any_port=args.port == Access.port))
    elif service.stage == "publisher":
        stage.run(service, None)
    else:
        stage.run(service)
