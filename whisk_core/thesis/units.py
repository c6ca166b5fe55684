"""How much is quoted: a sentence, its whole utterance, or its speaker's consecutive utterances."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from whisk_core.quotes.spans import quote_of, word_count
from whisk_schemas.stages import Excerpt
from whisk_schemas.summary import Quote

MAX_INTERRUPTION_WORDS = 12
MAX_TURN_UTTERANCES = 50

Lookup = Callable[[int], Excerpt | None]  # by seq


class Widener:
    """Quotes the widest unit, up to `unit`, that has at most `max_words`.

    A turn is made of `excerpts` alone, unless `lookup` can give any text of the stream.
    """

    def __init__(
        self, excerpts: Sequence[Excerpt], unit: str | None, max_words: int | None, lookup: Lookup | None = None
    ) -> None:
        self._unit = unit or "sentence"
        self._max_words = max_words or float("inf")
        self._lookup = lookup or {excerpt.seq: excerpt for excerpt in excerpts if unit == "turn"}.get

    def quote(self, excerpt: Excerpt, start: int, end: int, theme: int | None) -> Quote:
        """The quote around `[start:end]` of the excerpt. That span itself is never cut."""
        if self._unit == "sentence" or word_count(excerpt.source.text) > self._max_words:
            return quote_of(excerpt, start, end, theme)
        turn = self._turn(excerpt) if self._unit == "turn" and excerpt.source.author else [excerpt]
        if len(turn) == 1:
            return _whole(excerpt, theme)
        parts = [_whole(each, theme) for each in turn]
        text = parts[0].text
        for before, after, part in zip(turn, turn[1:], parts[1:], strict=False):
            text += (" " if after.seq == before.seq + 1 else " … ") + part.text
        notes = {"parts": [{"id": part.id, "start": part.start, "end": part.end} for part in parts]}
        # The time and the place in the recording are those at which the turn begins.
        own = _whole(excerpt, theme)
        return replace(own, text=text, verbatim=False, time=parts[0].time, meta=parts[0].meta, notes=notes)

    def _turn(self, excerpt: Excerpt) -> list[Excerpt]:
        turn, words = [excerpt], word_count(excerpt.source.text)
        for step in (1, -1):
            last = excerpt
            while len(turn) < MAX_TURN_UTTERANCES and (following := self._next(last, step)):
                more = word_count(following.source.text) + abs(following.seq - last.seq) - 1  # the ellipsis counts
                if words + more > self._max_words:
                    break
                words += more
                turn.append(last := following)
        return sorted(turn, key=lambda each: each.seq)

    def _next(self, excerpt: Excerpt, step: int) -> Excerpt | None:
        """The speaker's next utterance in that direction, passing over one short interruption."""
        for distance in (step, 2 * step):
            other = self._lookup(excerpt.seq + distance)
            if other and other.source.author == excerpt.source.author:
                return other
            if other and word_count(other.source.text) > MAX_INTERRUPTION_WORDS:
                break
        return None


def _whole(excerpt: Excerpt, theme: int | None) -> Quote:
    text = excerpt.source.text
    return quote_of(excerpt, len(text) - len(text.lstrip()), len(text.rstrip()), theme)
