"""The HTTP API and page of `whisk serve`, with Kafka behind them: reads from the mirror, changes to the input topic."""

import asyncio
import hashlib
import itertools
import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock, Timeout
from kafka.errors import KafkaError

from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Drop, Remove, Steer, Texts
from whisk_schemas.settings import Settings
from whisk_services.ingest import send_texts
from whisk_services.kafka.clients import new_producer
from whisk_services.kafka.records import Sender
from whisk_services.kafka.service import Service
from whisk_services.kafka.topics import CHANGES, TEXTS
from whisk_services.publisher.mirror import Mirror
from whisk_services.server.access import Access
from whisk_services.server.app import serving
from whisk_services.server.backend import Added, UnavailableError
from whisk_services.store import Store

log = logging.getLogger(__name__)

_PATIENCE = {"max_block_ms": 10_000, "request_timeout_ms": 10_000, "delivery_timeout_ms": 20_000}


class KafkaBackend:
    immediate = False

    def __init__(self, service: Service, settings: Settings) -> None:
        self._service = service
        self.settings = settings
        self._producer = new_producer(service.connection, **_PATIENCE)
        self._senders = ThreadPoolExecutor(8, "whisk-send")

    def problem(self) -> str | None:
        return self._service.monitor.problem()

    async def add(self, batches: Sequence[Texts]) -> Added:
        added = Added()
        for batch in batches:
            added.include(Added.of(batch))
        await self._deliver(lambda sender: [send_texts(sender, batch) for batch in batches])
        return added

    async def change(self, record: Remove | Drop | Steer) -> None:
        await self._deliver(lambda sender: sender.send(TEXTS, record.stream, record))

    async def settle(self, stream: str) -> None:
        pass

    async def _deliver(self, send: Callable[[Sender], object]) -> None:
        def deliver() -> None:
            sender = Sender(self._producer, self._service.topics)
            send(sender)
            sender.flush()

        if problem := self._service.monitor.broker_problem:
            raise UnavailableError(problem)
        try:
            await asyncio.wrap_future(self._senders.submit(deliver))
        except KafkaError as error:
            raise UnavailableError(f"Kafka did not confirm the request, which may yet arrive: {error}") from None


async def serve(service: Service, settings: Settings, data: Path, access: Access, any_port: bool) -> None:
    """Serve until the service is told to stop."""
    folder, claim = _claim_folder(service, data)
    with claim, Store(folder) as store:
        async with serving(store, KafkaBackend(service, settings), access, any_port=any_port) as url:
            log.info("publisher: the page and API are at %s, with their texts in %s", url, folder)
            with ThreadPoolExecutor(1, "whisk-mirror") as thread:
                await asyncio.wrap_future(thread.submit(Mirror(service, store).run))


def _claim_folder(service: Service, data: Path) -> tuple[Path, FileLock]:
    """A store belongs to one set of topics, and each publisher on a machine takes the first that is free."""
    topics = hashlib.sha256(service.topics[CHANGES].id.encode()).hexdigest()[:8]
    for number in itertools.count(1):
        folder = data / f"{service.connection.prefix}-{topics}-{number}"
        claim = FileLock(folder / "publisher.lock")
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            claim.acquire(blocking=False)
        except Timeout:
            continue
        except OSError as error:
            raise WhiskError(f"cannot use {data} as the data folder: {error.strerror}") from None
        return folder, claim
    raise AssertionError
