"""WebVTT, SubRip and SubViewer."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from whisk_schemas.inputs import Rejection, Texts
from whisk_services.readers.batches import in_batches
from whisk_services.readers.limits import NothingToReadError
from whisk_services.readers.markup import from_entities
from whisk_services.readers.options import ReadOptions
from whisk_services.readers.plain import readable_lines
from whisk_services.readers.source import Source
from whisk_services.readers.times import offset
from whisk_services.readers.turns import Speech, turns

_CLOCK = r"(?:\d{1,3}:)?\d\d?:\d\d(?:[.,]\d{1,3})?"
_TIMING = re.compile(rf"({_CLOCK})(?: *--?> *|,(?=\d+:))({_CLOCK})")
_VOICE = re.compile(r"<v(?:\.[\w.-]+)? ([^<>]+)>")
_STYLE = re.compile(r"</?(?:[biucv]|font|lang|ruby|rt)(?:[ .][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}", re.IGNORECASE)
_LABEL = re.compile(r"(?:>> *|- *)?(?:\[([^\[\]]{1,60})\]:|([^\s:][^:]{0,59}):)(?: +|$)")
_SOUND = re.compile(r"\[[^\[\]]{1,40}\]|^\([^()]{1,40}\)$|[♪♫]")
_NEW_VOICE = re.compile(r">> *|[-–] *(?=\D)")
_SENTENCE_ENDS = (".", "?", "!", "。", "？", "！", '."', '?"')
_MAX_CUE_LINES = 1000
# Without speakers, a passage ends at a pause, or at the end of a sentence once it is long enough.
_PAUSE_SECONDS = 2.0
_PASSAGE_CHARACTERS, _MAX_PASSAGE_CHARACTERS = 200, 800


class _Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]


def read(source: Source, options: ReadOptions) -> Iterator[Texts]:
    return in_batches(turns(_speech(_cues(source))), options)


def _cues(source: Source) -> Iterator[_Cue | Rejection]:
    cue, found = None, False
    for line in chain(readable_lines(source), [""]):
        if isinstance(line, Rejection):
            yield line
        elif timing := _TIMING.match(line.strip()):
            if cue:  # no blank line came first, so this cue's number was taken for the last one's words
                yield cue._replace(lines=cue.lines[:-1]) if cue.lines and cue.lines[-1].isdigit() else cue
            cue, found = _Cue(offset(timing[1]) or 0.0, offset(timing[2]) or 0.0, []), True
        elif cue and line.strip():
            cue.lines.append(line.strip())
            if len(cue.lines) == _MAX_CUE_LINES:
                yield cue
                cue = cue._replace(lines=[])
        elif cue and cue.lines:
            yield cue
            cue = None
    if not found and source.head_text().strip()[:6] not in ("", "WEBVTT"):
        raise NothingToReadError(f"{source.name}: no subtitle timings found; try --input-format transcript or lines")


def _speech(cues: Iterator[_Cue | Rejection]) -> Iterator[Speech | Rejection]:
    first = list(islice(cues, 200))
    sample = [cue.lines[0] for cue in first if isinstance(cue, _Cue) and cue.lines]
    # Meeting software names the speaker of every cue. Elsewhere only capitals make a name of what precedes a colon.
    labelled = sum(bool(_LABEL.match(line)) and "<v" not in line for line in sample) > len(sample) / 2
    small_words = {word for line in sample for word in line.split() if word.islower()}
    speaker, last, last_end, length = None, "", 0.0, 0
    for cue in chain(first, cues):
        if isinstance(cue, Rejection):
            yield cue
            continue
        for index, line in enumerate(cue.lines):
            named, changed, words = _who_says(line, any_label=labelled and not index)
            # Automatic captions roll: each cue starts with the line that ended the last.
            if not words or (not index and not named and words == last and cue.start - last_end < 0.1):
                speaker = named or speaker
                continue
            speaker = named or (None if changed else speaker)
            ended = last.endswith(_SENTENCE_ENDS)
            joint: str | None = " "
            # Subtitles often leave out full stops. A capital on a word that is otherwise small shows where.
            if not index and last[-1:].isalnum() and words[0].isupper() and words.split()[0].lower() in small_words:
                joint = "\n\n"
            if speaker is None and not index:
                paused = cue.start - last_end >= _PAUSE_SECONDS and not words[0].islower()
                if paused or length > (_PASSAGE_CHARACTERS if ended else _MAX_PASSAGE_CHARACTERS):
                    joint = None
            if changed and not named:
                joint = None
            length = len(words) + (length if joint else 0)
            last = words
            yield Speech(words, speaker, cue.start, joint)
        last_end = cue.end


def _who_says(line: str, *, any_label: bool) -> tuple[str | None, bool, str]:
    """The speaker if named, whether the line marks a new one, and its words."""
    voice = _VOICE.search(line)
    words = from_entities(_STYLE.sub("", line)).strip()
    named = from_entities(voice[1]).strip() if voice else None
    label = None if named else _LABEL.match(words)
    if label and (any_label or label[1] or label[2].isupper()):
        named, words = (label[1] or label[2]).strip(), words[label.end() :]
    mark = _NEW_VOICE.match(words)
    # A rare "Interviewer:" starts a passage, but names no author, since nothing shows where that voice ends.
    changed = bool(mark or (label and not named and label[2].istitle()))
    return named, changed, _SOUND.sub("", words[mark.end() if mark else 0 :]).strip()
