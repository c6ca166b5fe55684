"""Id columns that turn out not to be unique."""

import logging
from collections import Counter
from itertools import islice
from operator import attrgetter

from whisk_schemas.inputs import Text

log = logging.getLogger(__name__)

_WITNESSES_A_BATCH = 64
_MAX_WITNESSES = 20_000


class IdCheck:
    """A repeated id with the same words marks a redelivery, and is counted once. That is only safe while ids are
    unique. So from the moment that one id is seen on two different texts, every repeat is given a suffix.
    """

    def __init__(self) -> None:
        self._witnesses: dict[str | None, Text] = {}  # a few texts of each earlier batch
        self._uses: Counter[str] | None = None
        self._unseen_uses = 0

    def mend(self, source: str, texts: list[Text]) -> None:
        if self._uses is None:
            by_id = dict(zip(map(attrgetter("id"), texts), texts, strict=True))
            by_id.pop(None, None)
            if not by_id:
                return
            earlier = {key: self._witnesses[key] for key in self._witnesses.keys() & by_id.keys()}
            if (not earlier and len(by_id) == len(texts)) or not _conflict(texts, by_id | earlier):
                if len(self._witnesses) < _MAX_WITNESSES:
                    self._witnesses.update(islice(by_id.items(), _WITNESSES_A_BATCH))
                return
            log.info("%s: the ids are not unique, so repeats get a suffix", source)
            # Earlier batches are gone, and may have held any id once.
            self._uses, self._unseen_uses = Counter(), int(bool(self._witnesses))
        for text in texts:
            if text.id is not None:
                self._uses[text.id] += 1
                if (uses := self._uses[text.id] + self._unseen_uses) > 1:
                    text.id = f"{text.id}~{uses}"


def _conflict(texts: list[Text], known: dict[str | None, Text]) -> bool:
    pairs = ((text, known[text.id]) for text in texts if text.id is not None)
    return any(one.text != other.text or one.author != other.author for one, other in pairs)
