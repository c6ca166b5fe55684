"""The ingest driver: batches from the readers go to the texts topic, and a tick follows the last of them."""

import logging
import threading
from collections.abc import Iterable

from msgspec.structs import replace

from whisk_schemas import wire
from whisk_schemas.inputs import Texts, Tick
from whisk_services.kafka.records import Sender
from whisk_services.kafka.topics import TEXTS
from whisk_services.metrics import STAGE_SECONDS, TEXTS_IN, TEXTS_OUT, TEXTS_REJECTED

log = logging.getLogger(__name__)

STAGE = "ingest"
RECORD_BYTES = 400_000
_UNCONFIRMED_BYTES = 16 << 20
_SHOWN_REJECTIONS = 20


def send_texts(sender: Sender, batch: Texts) -> int:
    """Send a batch in records of a good size, and return about how many bytes that took."""
    with STAGE_SECONDS.labels(STAGE).time():
        size = len(wire.encode(batch))
        step = max(1, -(-len(batch.texts) // (size // RECORD_BYTES + 1)))
        for start in range(0, max(len(batch.texts), 1), step):
            part = replace(batch, texts=batch.texts[start : start + step], rejected=[] if start else batch.rejected)
            sender.send(TEXTS, batch.stream, part)
    return size


class Ingest:
    """What the broker has confirmed, of inputs that may each have a thread."""

    def __init__(self) -> None:
        self.texts = self.rejected = 0
        self._streams: dict[str, None] = {}
        self._counting = threading.Lock()

    def send(self, sender: Sender, batches: Iterable[Texts], *, live: bool) -> None:
        waiting, size = [], 0
        try:
            for batch in batches:
                size += send_texts(sender, batch)
                waiting.append(batch)
                if live or size > _UNCONFIRMED_BYTES:
                    sent, waiting, size = waiting, [], 0
                    sender.flush()
                    self.count(sent)
        finally:
            sender.flush()
            self.count(waiting)

    def count(self, batches: Iterable[Texts]) -> None:
        with self._counting:
            for batch in batches:
                for rejection in batch.rejected[: max(0, _SHOWN_REJECTIONS - self.rejected)]:
                    log.warning("%s", rejection.detail or rejection.reason)
                TEXTS_IN.labels(STAGE).inc(len(batch.texts) + len(batch.rejected))
                TEXTS_OUT.labels(STAGE).inc(len(batch.texts))
                TEXTS_REJECTED.labels(STAGE).inc(len(batch.rejected))
                self._streams[batch.stream] = None
                self.texts += len(batch.texts)
                self.rejected += len(batch.rejected)

    def finish(self, sender: Sender) -> None:
        for stream in list(self._streams):
            sender.send(TEXTS, stream, Tick(stream))
        sender.flush()
