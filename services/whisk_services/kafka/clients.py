"""kafka-python's clients with safe settings, and waiting for a broker."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from kafka.errors import (
    AuthorizationError,
    KafkaError,
    KafkaTimeoutError,
    SaslAuthenticationFailedError,
    UnsupportedSaslMechanismError,
)

from whisk_schemas.errors import WhiskError
from whisk_services.kafka.connection import Connection

log = logging.getLogger(__name__)

SESSION_SECONDS = 6  # the least that a broker allows by default: a dead worker is replaced after this long
HEARTBEAT_SECONDS = 1
STALL_SECONDS = 8  # a producer that loses its broker inside a transaction may never go on, so it is replaced
_REMINDER_SECONDS = 30
_HANG_UPS_TO_REFUSAL = 3
# kafka-python's clients take these settings but do not pass them on. A topic that the broker made by itself would not
# be compacted, and by default the first use of each topic waits 100 ms.
_METADATA = {"allow_auto_create_topics": False, "retry_backoff_ms": 20}


class _Causes(logging.Handler):
    """kafka-python raises a bare timeout when it cannot connect, and only logs why."""

    def __init__(self) -> None:
        super().__init__()
        self.errors: deque[BaseException] = deque(maxlen=50)

    def emit(self, record: logging.LogRecord) -> None:
        if "Bootstrap connection" in str(record.msg):
            self.errors += (each for each in record.args or () if isinstance(each, BaseException))


_causes = _Causes()
# Its log is kept out of ours: it repeats itself many times a second, and at debug level prints passwords and texts.
logging.getLogger("kafka").addHandler(_causes)
logging.getLogger("kafka").setLevel(logging.WARNING)
logging.getLogger("kafka").propagate = False


def _shared(connection: Connection) -> dict[str, Any]:
    return {
        "bootstrap_servers": connection.servers,
        "client_id": connection.prefix,
        "reconnect_backoff_max_ms": 1000,
        "bootstrap_timeout_ms": 10_000,
        **connection.security(),
    }


def new_consumer(connection: Connection, **settings: Any) -> KafkaConsumer:
    defaults = {
        "auto_offset_reset": "earliest",
        "enable_auto_commit": False,
        "isolation_level": "read_committed",
        "metrics_enabled": False,
        "session_timeout_ms": SESSION_SECONDS * 1000,
        "heartbeat_interval_ms": HEARTBEAT_SECONDS * 1000,
    }
    consumer = KafkaConsumer(**_shared(connection) | defaults | settings)
    consumer._cluster.config.update(_METADATA)
    return consumer


def poll_group(consumer: KafkaConsumer, timeout_ms: int) -> dict[Any, list[Any]]:
    """Poll as a member of a group.

    When a rejoin that new metadata set off outlasts one poll, kafka-python forgets it: the member stops its
    heartbeats, is expelled and never comes back. Asking for the rejoin makes the next poll see it through.
    """
    polled = consumer.poll(timeout_ms)
    if consumer._coordinator.rejoining:
        consumer._coordinator.request_rejoin()
    return polled


def new_producer(connection: Connection, **settings: Any) -> KafkaProducer:
    """Idempotent, and acknowledged by all replicas."""
    defaults = {
        "metrics_enabled": False,
        "batch_size": 262_144,
        "linger_ms": 200,  # Every sender flushes, and until then small records share requests.
        "retry_backoff_ms": 20,
    }
    producer = KafkaProducer(**_shared(connection) | defaults | settings)
    producer._metadata.config.update(_METADATA)
    return producer


def close_producer(producer: KafkaProducer) -> None:
    """Give up whatever it has not sent."""
    try:
        producer.close(timeout=0)
    except KafkaTimeoutError:  # `close` raises before it has stopped its thread.
        producer._sender.force_close()


def unless_stalled(call: Callable[..., object], *arguments: Any) -> None:
    """For the producer's calls that take no time limit."""
    done: Future[object] = Future()

    def run() -> None:
        try:
            done.set_result(call(*arguments))
        except Exception as error:
            done.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    if not wait([done], STALL_SECONDS).done:
        raise KafkaTimeoutError(f"no answer to {call.__name__} for {STALL_SECONDS} s")
    done.result()


def refuse_if_forbidden(error: BaseException) -> None:
    """Trying again does not mend a missing permission."""
    if isinstance(error, AuthorizationError):
        raise WhiskError(f"Kafka denies this user a permission that whisk needs: {error}") from None


def open_admin(connection: Connection, seconds: float) -> KafkaAdminClient:
    patience = {"bootstrap_timeout_ms": seconds * 1000, "request_timeout_ms": 10_000}
    return KafkaAdminClient(**_shared(connection) | patience)


def connect(connection: Connection) -> KafkaAdminClient:
    """Wait until a broker answers, saying why it does not. Wrong credentials or certificates end the wait."""
    started = time.monotonic()
    remind_at = started
    seconds, hang_ups = 1, 0
    while True:
        _causes.errors.clear()
        try:
            return open_admin(connection, seconds)
        except KafkaError as error:
            causes = [*_causes.errors.copy(), error]
        problem = f"cannot reach Kafka at {connection.kafka}: {causes[0]}"
        for cause in causes:
            if isinstance(cause, SaslAuthenticationFailedError | UnsupportedSaslMechanismError):
                raise WhiskError(f"Kafka at {connection.kafka} refused the user {connection.sasl_user!r}: {cause}")
            if "CERTIFICATE_VERIFY_FAILED" in str(cause):
                raise WhiskError(f"cannot trust Kafka at {connection.kafka}: {cause}; name its authority with --tls-ca")
        # A broker often hangs up on a wrong password before the client has read why.
        hang_ups = hang_ups + 1 if "socket disconnected" in str(causes[0]) else 0
        if connection.sasl_user and hang_ups >= _HANG_UPS_TO_REFUSAL:
            raise WhiskError(
                f"Kafka at {connection.kafka} refused the user {connection.sasl_user!r}: it keeps closing the "
                "connection; check the password, and whether it needs TLS"
            )
        now = time.monotonic()
        if connection.connect_timeout is not None and now - started >= connection.connect_timeout:
            raise WhiskError(f"{problem}; check that it runs, and whether it needs TLS or SASL")
        if now >= remind_at:
            log.warning("%s; retrying", problem)
            remind_at = now + _REMINDER_SECONDS
        seconds = min(2 * seconds, 8)
