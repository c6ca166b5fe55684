"""The flags of every command that talks to Kafka."""

import argparse
from dataclasses import fields

from whisk_schemas.errors import WhiskError
from whisk_services.kafka import require_clients
from whisk_services.kafka.connection import SASL_MECHANISMS, Connection


def add_connection_flags(parser: argparse.ArgumentParser, connect_timeout: float | None) -> None:
    flag = parser.add_argument_group("Kafka").add_argument
    flag("--kafka", default=Connection.kafka, metavar="HOST:PORT", help=f"brokers (default: {Connection.kafka})")
    flag("--prefix", default=Connection.prefix, help=f"of topic and group names (default: {Connection.prefix})")
    flag(
        "--connect-timeout",
        type=float,
        default=connect_timeout,
        metavar="SECONDS",
        help=f"how long to try for a broker at the start (default: {connect_timeout or 'for ever'})",
    )
    flag("--tls", action="store_true", help="encrypt, trusting the system's certificate authorities")
    flag("--tls-ca", metavar="FILE", help="encrypt, trusting this certificate authority")
    flag("--tls-cert", metavar="FILE", help="a client certificate")
    flag("--tls-key", metavar="FILE", help="its key, if that is in a file of its own")
    flag("--sasl-mechanism", choices=SASL_MECHANISMS, default=Connection.sasl_mechanism, type=str.upper)
    flag("--sasl-user", metavar="NAME")
    flag("--sasl-password", metavar="SECRET", help="best given as WHISK_SASL_PASSWORD")


def add_service_flags(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument_group("topics and metrics").add_argument
    flag("--partitions", type=int, metavar="N", help="of each new topic: the most workers a stage can use (default: 8)")
    flag("--replication", type=int, metavar="N", help="of each new topic (default: 3, or every broker if fewer)")
    flag("--metrics-host", default="127.0.0.1", metavar="HOST", help="for /metrics and /healthz (default: 127.0.0.1)")
    flag("--metrics-port", type=int, metavar="N", help="default: 9460 to 9465 by stage, or a free port if that is busy")


def connection_from(args: argparse.Namespace) -> Connection:
    require_clients()
    for name in ("partitions", "replication"):
        if (value := getattr(args, name, None)) is not None and value < 1:
            raise WhiskError(f"--{name} must be at least 1")
    return Connection(**{field.name: getattr(args, field.name) for field in fields(Connection)})
