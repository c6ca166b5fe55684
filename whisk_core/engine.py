"""All the stages in one process. The command, the Python API and the live service are shells around this."""

from msgspec.structs import replace

from whisk_core.assemble import assemble
from whisk_core.cluster.clusterer import Clusterer, Outcome
from whisk_core.cluster.pieces import Changes, Pieces, Shelf, shelves_of
from whisk_core.preprocess import preprocess
from whisk_core.quoting import extract, traverse
from whisk_schemas.inputs import Drop, Remove, Steer, Texts, Tick
from whisk_schemas.settings import Settings
from whisk_schemas.stages import UNTHEMED, Candidates, Prepared, Themes
from whisk_schemas.summary import Summary

_QUOTES = "quotes"


class Engine:
    def __init__(self, settings: Settings, pieces: Pieces | None = None) -> None:
        pieces = pieces or {}
        own = {key: piece for key, piece in pieces.items() if key[1].startswith(_QUOTES + "/")}
        self.settings = settings
        self.clusterer = Clusterer(settings, {key: piece for key, piece in pieces.items() if key not in own})
        self._shelves = shelves_of(own)
        self._candidates: dict[str, dict[int, Candidates]] = {
            stream: {each.theme: each for each in shelf.take_all(_QUOTES, Candidates)}
            for stream, shelf in self._shelves.items()
        }
        self._summaries: dict[str, Summary] = {}
        self._requoted: dict[str, set[int]] = {}

    def apply(self, record: Texts | Prepared | Remove | Drop | Steer | Tick) -> Outcome:
        outcome = self.clusterer.apply(preprocess(record, self.settings) if isinstance(record, Texts) else record)
        if outcome.themes is not None:
            self._quote(outcome, outcome.themes)
        return outcome

    def summary(self, stream: str) -> Summary:
        """The stream as of its last tick. The result is shared, so do not change it."""
        if stream not in self._summaries:
            self._summaries[stream] = assemble(self.clusterer.themes(stream), self._candidates.get(stream, {}))
        return self._summaries[stream]

    def changed_pieces(self) -> Changes:
        changes = self.clusterer.changed_pieces()
        for stream, themes in self._requoted.items():
            shelf, candidates = self._shelves.setdefault(stream, Shelf(stream)), self._candidates[stream]
            changes |= shelf.put({f"{_QUOTES}/{theme}": candidates.get(theme) for theme in sorted(themes)})
        self._requoted.clear()
        return changes

    def _quote(self, outcome: Outcome, themes: Themes) -> None:
        stream, before = outcome.stream, self._candidates.get(outcome.stream, {})
        alive = set() if themes.dropped else {UNTHEMED, *(each.id for each in themes.themes)}
        fresh = {job.theme: extract(traverse(job)) for job in outcome.jobs}
        self._candidates[stream] = {theme: each for theme, each in before.items() if theme in alive} | fresh
        self._requoted.setdefault(stream, set()).update(fresh, before.keys() - alive)
        self._summaries.pop(stream, None)
        if outcome.events:
            # A theme that has faded gets no label: its words may be those of deleted texts.
            labels = {each.id: each.label for each in self.summary(stream).themes}
            outcome.events = [
                replace(event, label=labels.get(event.other if event.kind == "merged" else event.theme, ""))  # type: ignore[arg-type]
                for event in outcome.events
            ]
