"""The streams of one partition: their latest counts and candidates, and when to publish a summary of them."""

import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec.structs import replace

from whisk_core.assemble import assemble
from whisk_schemas import wire
from whisk_schemas.stages import Candidates, ThemeCounts, Themes
from whisk_schemas.transport import Counted, Publication
from whisk_services.kafka.records import TICK_HEADER, Sender, since_of
from whisk_services.kafka.state_log import Key
from whisk_services.kafka.topics import EVENTS, MAX_VALUE_BYTES, SUMMARIES
from whisk_services.metrics import STAGE_SECONDS, SUMMARY_DELAY, TEXTS_IN, TEXTS_OUT, TEXTS_REJECTED
from whisk_services.publisher.fitting import shortened

STAGE = "publisher"
# Counts wait this long for the quotes of the same tick. After that they go out with the quotes at hand.
FRESH_QUOTES_SECONDS = 0.5
LATE_QUOTES_SECONDS = 3  # for a new theme's label, which its event keeps for good, and for the rest of late quotes
FIRST_QUOTES_SECONDS = 20  # for a first summary, or while most texts' themes have no label; a cold worker is slow
_THEMES, _PUBLICATION = "themes", "publication"  # names of pieces; a theme's candidates go by its id


@dataclass
class _Stream:
    themes: Themes
    publication: Publication = field(default_factory=Publication)
    candidates: dict[int, Candidates] = field(default_factory=dict)
    ingested: float | None = None  # the oldest text that no summary counts yet

    def quoted(self) -> dict[int, ThemeCounts]:
        return {each.id: each for each in (*self.themes.themes, self.themes.unthemed) if each}

    def is_due(self, waited: float) -> bool:
        found = self.candidates
        if all(theme in found and found[theme].version >= each.job for theme, each in self.quoted().items()):
            return True
        bare = sum(each.count for theme, each in self.quoted().items() if theme not in found)
        if not self.publication.version or 2 * bare > self.themes.counts.received:
            return waited >= FIRST_QUOTES_SECONDS
        return waited >= (LATE_QUOTES_SECONDS if bare or self.ingested is None else FRESH_QUOTES_SECONDS)


class PublisherShard:
    def __init__(self, pieces: Mapping[Key, bytes], siblings: list["PublisherShard"]) -> None:
        named: dict[str, dict[str, bytes]] = defaultdict(dict)
        for (stream, name), value in pieces.items():
            named[stream][name] = value
        self._streams = {stream: _restored(each) for stream, each in named.items()}
        self._owed = {name: time.monotonic() for name, each in self._streams.items() if each.publication.owed}
        self._changed: dict[Key, Any] = {}
        self._siblings = siblings
        siblings.append(self)

    def theme_counts(self) -> list[int]:
        """Of each stream. Safe from any thread."""
        return [len(each.themes.themes) for each in list(self._streams.values()) if not each.themes.dropped]

    def take(self, record: Counted | Candidates, message: Any) -> None:
        if isinstance(record, Counted):
            self._take_counts(record, since_of(message))
        elif (stream := self._streams.get(record.stream)) and record.theme in stream.quoted():
            held = stream.candidates.get(record.theme)
            if held is None or held.version < record.version:
                stream.candidates[record.theme] = self._changed[record.stream, str(record.theme)] = record
                self._owe(record.stream)

    def _take_counts(self, counted: Counted, ingested: float) -> None:
        themes, name = counted.themes, counted.themes.stream
        stream = self._streams.setdefault(name, _Stream(themes))
        before = stream.themes.counts if stream.themes is not themes else type(themes.counts)()
        arrived = max(0, themes.counts.received - before.received)
        rejected = min(arrived, max(0, themes.counts.rejected - before.rejected))
        for metric, amount in ((TEXTS_IN, arrived), (TEXTS_OUT, arrived - rejected), (TEXTS_REJECTED, rejected)):
            metric.labels(STAGE).inc(amount)
        stream.themes = self._changed[name, _THEMES] = themes
        stream.ingested = stream.ingested or ingested
        stream.publication.events = [] if themes.dropped else stream.publication.events + counted.events
        for theme in sorted(stream.candidates.keys() - stream.quoted().keys()):
            del stream.candidates[theme]
            self._changed[name, str(theme)] = None
        self._owe(name)

    def _owe(self, name: str) -> None:
        self._owed.setdefault(name, time.monotonic())
        publication = self._changed[name, _PUBLICATION] = self._streams[name].publication
        publication.owed = True

    def _due(self) -> list[str]:
        now = time.monotonic()
        return [name for name, since in self._owed.items() if self._streams[name].is_due(now - since)]

    def has_news(self) -> bool:
        return bool(self._due())

    def write(self, sender: Sender) -> Mapping[Key, bytes | None]:
        for name in self._due():
            with STAGE_SECONDS.labels(STAGE).time():
                self._publish(name, self._streams[name], sender)
            del self._owed[name]
        changed, self._changed = self._changed, {}
        return {key: None if value is None else wire.encode(value) for key, value in changed.items()}

    def _publish(self, name: str, stream: _Stream, sender: Sender) -> None:
        last = stream.publication
        summary = assemble(stream.themes, stream.candidates)
        summary.version = max(summary.version, last.version + 1)  # Late quotes make a new version too.
        content, headers = msgspec.json.encode(summary), [(TICK_HEADER, b"%d" % stream.themes.version)]
        if len(content) > MAX_VALUE_BYTES:
            headers.append(sender.store(name, content))
            content = shortened(summary, MAX_VALUE_BYTES)
        sender.publish(SUMMARIES, name, content, headers)
        if stream.themes.dropped:  # Those who follow have seen it empty; those who come later will not see it.
            sender.publish(SUMMARIES, name, None)
        labels: dict[int | None, str] = {theme.id: theme.label for theme in summary.themes}
        for event in last.events:
            label = labels.get(event.other if event.kind == "merged" else event.theme, "")
            sender.publish(EVENTS, name, msgspec.json.encode(replace(event, label=label[:1000])))
        if stream.ingested:
            SUMMARY_DELAY.observe(max(0, time.time() - stream.ingested))
        stream.ingested = None
        stream.publication = self._changed[name, _PUBLICATION] = Publication(summary.version)

    def close(self) -> None:
        self._siblings.remove(self)


def _restored(pieces: dict[str, bytes]) -> _Stream:
    themes = wire.decode(pieces.pop(_THEMES), Themes)
    publication = wire.decode(pieces.pop(_PUBLICATION), Publication)
    return _Stream(themes, publication, {int(name): wire.decode(value, Candidates) for name, value in pieces.items()})
