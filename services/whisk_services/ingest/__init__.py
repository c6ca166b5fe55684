"""The ingest driver: batches from the readers go to the texts topic, and a tick follows the last of them."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from whisk_schemas import wire
from whisk_schemas.inputs import Texts, Tick
from whisk_services.kafka.records import Sender
from whisk_services.kafka.topics import TEXTS
from whisk_services.metrics import STAGE_SECONDS, TEXTS_IN, TEXTS_OUT, TEXTS_REJECTED

log = logging.getLogger(__name__)

STAGE = "ingest"
RECORD_BYTES = 400_000
_UNCONFIRMED_TEXTS = 50_000
_SHOWN_REJECTIONS = 20


def send_texts(sender: Sender, *batches: Texts) -> None:
    for batch in batches:
        for each in _records(batch):
            sender.send(TEXTS, batch.stream, each)


def _records(batch: Texts) -> Iterator[Texts]:
    size = len(wire.encode(batch))
    step = max(1, -(-len(batch.texts) // (size // RECORD_BYTES + 1)))
    for start in range(0, max(len(batch.texts), 1), step):
        yield replace(batch, texts=batch.texts[start : start + step], rejected=[] if start else batch.rejected)


@dataclass
class Ingest:
    sender: Sender
    texts: int = 0
    rejected: int = 0
    streams: dict[str, None] = field(default_factory=dict)
    _confirmed: int = 0

    def send(self, batches: Iterable[Texts], *, live: bool) -> None:
        for batch in batches:
            for rejection in batch.rejected[: max(0, _SHOWN_REJECTIONS - self.rejected)]:
                log.warning("%s", rejection.detail or rejection.reason)
            TEXTS_IN.labels(STAGE).inc(len(batch.texts) + len(batch.rejected))
            TEXTS_REJECTED.labels(STAGE).inc(len(batch.rejected))
            with STAGE_SECONDS.labels(STAGE).time():
                send_texts(self.sender, batch)
            self.streams[batch.stream] = None
            self.texts += len(batch.texts)
            self.rejected += len(batch.rejected)
            if live or self.texts - self._confirmed > _UNCONFIRMED_TEXTS:
                self._confirm()

    def finish(self) -> None:
        for stream in self.streams:
            self.sender.send(TEXTS, stream, Tick(stream))
        self._confirm()

    def _confirm(self) -> None:
        self.sender.flush()
        TEXTS_OUT.labels(STAGE).inc(self.texts - self._confirmed)
        self._confirmed = self.texts
