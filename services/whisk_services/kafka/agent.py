"""Runs a stateless stage as a Faust agent, at least once and strictly in order. Faust's traps are all handled here.

Each fetch from a partition reaches the agent as one event, so a stage works on many records at a time, and Faust's
cost for an event is paid once. Only one fetch is out at a time, and offsets are committed from finished work alone:
Faust's own acknowledgements also cover events that it skipped in a rebalance, and they stall at transaction markers.
"""

import asyncio
import dataclasses
import logging
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import aiokafka
import faust
from aiokafka.coordinator.assignors.roundrobin import RoundRobinPartitionAssignor
from faust.transport.drivers import aiokafka as driver
from kafka.errors import KafkaError

from whisk_services.kafka.clients import HEARTBEAT_SECONDS, SESSION_SECONDS
from whisk_services.kafka.connection import Connection
from whisk_services.kafka.service import Service

STUCK_SECONDS = 120  # in one rebalance: a fatal group error leaves Faust alive and idle

Work = Callable[[Sequence[Any]], None]  # takes messages of one partition; returns once its outputs are delivered


class AgentStoppedError(KafkaError):
    """Faust gave up on the broker."""


@dataclasses.dataclass(eq=False)
class _Fetch:
    messages: Sequence[Any]
    end: int  # the next offset to read, past any transaction markers


class _Thread(driver.AIOKafkaConsumerThread):
    def _create_worker_consumer(self, transport: Any) -> aiokafka.AIOKafkaConsumer:
        conf = self.app.conf
        return aiokafka.AIOKafkaConsumer(
            bootstrap_servers=driver.server_list(transport.url, transport.default_port),
            client_id=conf.broker_client_id,
            group_id=conf.id,
            partition_assignment_strategy=[RoundRobinPartitionAssignor],
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            fetch_max_wait_ms=100,  # a busy partition's next fetch waits behind one for the idle partitions
            max_partition_fetch_bytes=conf.consumer_max_fetch_size,
            metadata_max_age_ms=30_000,
            max_poll_interval_ms=1_800_000,
            rebalance_timeout_ms=60_000,
            request_timeout_ms=70_000,
            session_timeout_ms=SESSION_SECONDS * 1000,
            heartbeat_interval_ms=HEARTBEAT_SECONDS * 1000,
            **driver.credentials_to_aiokafka_auth(conf.broker_credentials),
        )

    async def _fetch_records(self, consumer: Any, *args: Any, **kwargs: Any) -> Any:
        fetched = await super()._fetch_records(consumer, *args, **kwargs)
        events = {}
        for partition, messages in fetched.items():
            if messages:
                end = max(messages[-1].offset + 1, await consumer.position(partition))
                events[partition] = [dataclasses.replace(messages[-1], key=None, value=_Fetch(messages, end))]
        return events

    def verify_event_path(self, now: float, tp: Any) -> None:
        """Faust takes an idle partition for a fault."""


class _Consumer(driver.Consumer):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.unfinished: dict[Any, _Fetch] = {}
        self.working = False
        self._finished: dict[Any, int] = {}
        self._progress = asyncio.Event()

    def _new_consumer_thread(self) -> _Thread:
        return _Thread(self, loop=self.loop, beacon=self.beacon)

    async def _getmany(self, active_partitions: Any, timeout: float) -> Any:
        while self.unfinished:
            self._progress.clear()
            try:
                await asyncio.wait_for(self._progress.wait(), 1)
            except TimeoutError:
                if not self.working:
                    await self._fetch_again()
        events = await super()._getmany(active_partitions, timeout)
        self.unfinished = {partition: event.value for partition, (event,) in events.items()}
        return events

    async def _fetch_again(self) -> None:
        """Go back to what Faust dropped on the way to the agent, lest later work be committed past it."""
        dropped, self.unfinished = self.unfinished, {}
        for partition, fetch in dropped.items():
            if partition in self.assignment():
                await self.seek(partition, fetch.messages[0].offset)

    def finish(self, partition: Any) -> None:
        self._finished[partition] = self.unfinished.pop(partition).end
        self._progress.set()

    def _new_offset(self, tp: Any) -> int | None:
        self._acked[tp].clear()
        self._acked_index[tp].clear()
        return self._finished.get(tp)

    async def _add_gap(self, tp: Any, offset_from: int, offset_to: int) -> None:
        """Gaps matter only to Faust's own way of committing."""


class _Transport(driver.Transport):
    Consumer = _Consumer


class _App(faust.App):
    def _new_transport(self) -> _Transport:
        return _Transport(self.conf.broker_consumer, self, loop=self.loop)


def credentials(connection: Connection) -> Any:
    """The value of Faust's `broker_credentials`."""
    context = connection.security()["ssl_context"]
    if connection.sasl_user:
        return faust.SASLCredentials(
            username=connection.sasl_user,
            password=connection.sasl_password,
            mechanism=connection.sasl_mechanism,
            ssl_context=context,
        )
    return faust.SSLCredentials(context) if context else None


def run_agent(service: Service, topics: Sequence[str], work: Work, fetch_bytes: int) -> None:
    """Work until the service is told to stop. If `work` raises, so does this, with its messages not committed."""
    for name in ("faust", "mode", "aiokafka", __name__):
        logging.getLogger(name).setLevel(logging.CRITICAL)  # the monitor reports a lost broker, once
    service.monitor.watch_broker(topics)
    with tempfile.TemporaryDirectory(prefix="whisk-") as folder:
        asyncio.run(_serve(service, topics, work, fetch_bytes, folder))


async def _serve(service: Service, topics: Sequence[str], work: Work, fetch_bytes: int, folder: str) -> None:
    loop, connection = asyncio.get_running_loop(), service.connection
    app = _App(
        service.group,
        loop=loop,
        broker=[f"kafka://{server}" for server in connection.servers],
        broker_client_id=connection.prefix,
        broker_credentials=credentials(connection),
        broker_commit_interval=1,
        consumer_max_fetch_size=fetch_bytes,
        datadir=folder,
        key_serializer="raw",
        value_serializer="raw",
        stream_recovery_delay=0,
        topic_allow_declare=False,
        topic_disable_leader=True,
        web_enabled=False,
    )
    ended: asyncio.Future[None] = loop.create_future()

    def end(error: BaseException | None = None) -> None:
        if not ended.done():
            ended.set_exception(error) if error else ended.set_result(None)

    @app.agent(app.topic(*topics, value_type=bytes), name=service.stage)
    async def agent(stream: Any) -> None:
        consumer: Any = app.consumer
        async for event in stream.events():
            partition, fetch = event.message.tp, event.message.value
            if ended.done() or consumer.unfinished.get(partition) is not fetch:
                continue
            consumer.working = True
            try:
                await asyncio.to_thread(work, fetch.messages)
                consumer.finish(partition)
            except Exception as error:
                end(error)
            consumer.working = False

    starting = asyncio.ensure_future(app.start())
    settled = time.monotonic()
    while not ended.done():
        await asyncio.wait([ended], timeout=0.2)
        if service.stopping.is_set():
            end()
        elif app.crashed or app.consumer.crashed or (starting.done() and starting.exception()):
            end(AgentStoppedError(repr(app.crash_reason or app.consumer.crash_reason or starting.exception())))
        elif app.consumer_generation_id and not app.rebalancing:
            settled = time.monotonic()
            service.monitor.beat()
        elif time.monotonic() - settled > STUCK_SECONDS:
            end(AgentStoppedError(f"no place in the group {app.conf.id} after {STUCK_SECONDS} s"))
    with suppress(TimeoutError):
        await asyncio.wait_for(app.stop(), 20)
    await ended
