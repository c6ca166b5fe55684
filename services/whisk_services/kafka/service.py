"""The life of a service: waiting for the broker, making the topics, starting over, and stopping."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from kafka.errors import KafkaError

from whisk_services.kafka.clients import refuse_if_forbidden
from whisk_services.kafka.connection import Connection
from whisk_services.kafka.monitor import Monitor
from whisk_services.kafka.supervisor import on_stop_request
from whisk_services.kafka.topics import Topics, ensure_topics

log = logging.getLogger(__name__)

STOP_SECONDS = 25  # just under the 30 that Kubernetes allows


@dataclass(frozen=True)
class Service:
    stage: str
    connection: Connection
    topics: Topics
    monitor: Monitor
    stopping: threading.Event = field(default_factory=threading.Event)

    @property
    def group(self) -> str:
        return self.connection.named(self.stage)


def run_service(
    stage: str,
    connection: Connection,
    partitions: int | None,
    replication: int | None,
    metrics_address: tuple[str, int | None],
    work: Callable[[Service], None],
) -> None:
    monitor, stopping, asked_to_stop = Monitor(connection, stage), threading.Event(), threading.Event()

    def stop() -> None:
        asked_to_stop.set()
        stopping.set()
        if monitor.watching and not monitor.broker_problem:  # Otherwise there is nothing that could be committed.
            time.sleep(STOP_SECONDS)
            log.warning("%s: leaving unfinished work to the next worker", stage)
        os._exit(0)

    on_stop_request(stop)
    monitor.listen(*metrics_address)
    try:
        work(Service(stage, connection, ensure_topics(connection, partitions, replication), monitor, stopping))
    except KafkaError as error:
        refuse_if_forbidden(error)
        if not asked_to_stop.wait(1):
            # Nothing uncommitted matters, and Faust cannot be started twice in one process.
            log.warning("%s: starting again after an error from Kafka: %s", stage, error)
            os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
    log.info("%s: stopped", stage)
