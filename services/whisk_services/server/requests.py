"""Requests that wait for the engine. Small ones are joined, since a batch of one costs nearly as much as a hundred."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field

from whisk_core.preprocess import preprocess
from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Texts
from whisk_schemas.settings import Settings
from whisk_schemas.stages import Prepared
from whisk_services.server.backend import Added
from whisk_services.server.journal import Answer, Change

_SMALL_CHARACTERS = 20_000


@dataclass
class Request:
    stream: str
    changes: Sequence[Change] | Texts  # a small batch comes as it is
    arrived: float
    answer: Future[Added] = field(default_factory=Future)

    @property
    def texts(self) -> int:
        if isinstance(self.changes, Texts):
            return len(self.changes.texts)
        return sum(len(change.batch.texts) for change in self.changes if isinstance(change, Prepared))


@dataclass
class Bundle:
    """Changes that answer one request or several."""

    requests: list[Request]
    changes: Sequence[Change]

    def answer(self, answer: Answer) -> None:
        if isinstance(answer, WhiskError):
            self.requests[0].answer.set_exception(answer)
        elif len(self.requests) == 1:
            self.requests[0].answer.set_result(answer)
        else:
            start = 0
            for request in self.requests:
                ids = (answer.ids or [])[start : start + request.texts]
                request.answer.set_result(Added(accepted=len(ids), redelivered=ids.count(None), ids=ids))
                start += len(ids)


def is_small(batches: Sequence[Texts]) -> bool:
    batch, *others = batches
    plain = not (others or batch.replace or batch.rejected)
    return plain and sum(len(text.text) for text in batch.texts) <= _SMALL_CHARACTERS


def bundles(group: Sequence[Request], settings: Settings) -> list[Bundle]:
    """No request of a group has been answered, so no order among them has been promised."""
    found = []
    small = defaultdict(list)
    for request in group:
        if isinstance(request.changes, Texts):
            small[request.stream].append((request, request.changes))
        else:
            found.append(Bundle([request], request.changes))
    for stream, pairs in small.items():
        texts = [text for _, batch in pairs for text in batch.texts]
        joined = preprocess(Texts(stream, texts, received=pairs[-1][1].received), settings)
        if len(pairs) > 1 and joined.batch.rejected:  # Each must be told of its own.
            found += [Bundle([request], [preprocess(batch, settings)]) for request, batch in pairs]
        else:
            found.append(Bundle([request for request, _ in pairs], [joined]))
    return found
