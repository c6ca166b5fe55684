"""Text in which labels say who speaks."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from whisk_schemas.inputs import Rejection, Texts
from whisk_services.readers.batches import in_batches
from whisk_services.readers.limits import NothingToReadError
from whisk_services.readers.options import ReadOptions
from whisk_services.readers.plain import readable_lines
from whisk_services.readers.source import Source
from whisk_services.readers.times import offset
from whisk_services.readers.turns import Speech, turns

_WORD = r"[^\W_][\w.'’-]{0,30}"
_NAME = rf"(?P<speaker>(?=[^\W\d]){_WORD}(?:,? {_WORD}){{0,5}}?(?: \((?!\d)[^()]{{1,40}}\))?)"
_TIME = r"[\[(]?(?P<time>(?:\d{1,2}:)?\d{1,3}:\d\d(?:[.,]\d{1,3})?)[\])]?"
_TITLE = r"(?:Mrs?\.|Ms\.|Dr\.|Senator|Chair(?:man|woman)?|Secretary|Admiral|General|Judge|The)"
_FORMS = [
    re.compile(form)
    for form in (
        rf"{_NAME}: *(?=[\[(]|[\d:.]+$){_TIME}:?(?: +|$)",  # Speaker 1: (01:02)
        rf"{_NAME}\s+(?:- )?{_TIME}(?::(?: +|$)|$)",  # Speaker 1 (01:02): and Speaker 1  1:02
        rf"{_TIME}\s+(?:- |From +)?{_NAME} ?(?::\s+|:$)",  # [01:02] Speaker 1:
        rf"\[{_NAME}\] {_TIME}$",  # [Speaker 1] 10:01:02
        rf"(?P<speaker>{_TITLE} [A-Z][\w'’-]+(?: [A-Z][\w'’-]+)?)(?: \[\w+\])?\. +(?P<time>)",  # Mr. SPEAKER.
        rf"(?:>> *|\*\*)?{_NAME} ?(?:：|:(?:\*\*)?(?:\s+|$))(?P<time>)",  # Speaker 1:
    )
]
_PRINTED = _FORMS[4]
_NOT_NAMES = re.compile(r"edit|update|note|pros?|cons?|p\.?s\.?|re|breaking|photo|video|watch|subject|title", re.I)
_PARTICLES = frozenset({"de", "del", "da", "di", "la", "le", "van", "von", "der", "den", "bin", "al", "of", "the"})
_PERSON = re.compile(r"[^a-z]{2,}$|\S+ \S|Interviewe[re]|Moderator|Operator|[QA]$")
_INAUDIBLE = re.compile(r" ?[\[(](?:inaudible|crosstalk|unintelligible)[ \d:]{0,12}[\])]", re.IGNORECASE)


def is_transcript(head: str) -> bool:
    """Comments can start with a word and a colon too, so labels without times must recur and take turns."""
    lines = _sample(head)
    form = _best_form(lines)
    labels = [label for line in lines if (label := _label(form, line))]
    speakers = [label["speaker"] for label in labels]
    if len(labels) < 2:
        return False
    if labels[0]["time"]:
        return len(labels) >= len(lines) / 10 and (len(set(speakers)) < len(speakers) or len(labels) >= len(lines) / 2)
    changes = sum(first != second for first, second in pairwise(speakers))
    recurring = sum(count for count in Counter(speakers).values() if count > 1)
    if form is _PRINTED:
        least_share, least_changes = 0.02, len(labels) / 2
    elif sum(bool(_PERSON.match(speaker)) for speaker in speakers) > len(speakers) / 2:
        least_share, least_changes = 0.25, len(labels) / 4
    else:
        least_share, least_changes = 0.5, len(labels) / 2
    return len(labels) >= least_share * len(lines) and changes >= max(2, least_changes) and recurring >= len(labels) / 2


def read(source: Source, options: ReadOptions) -> Iterator[Texts]:
    lines = _sample(source.head_text())
    form = _best_form(lines)
    if lines and not any(_label(form, line) for line in lines):
        raise NothingToReadError(f"{source.name}: no speaker labels, such as 'Speaker 1:', were found")
    return in_batches(turns(_speech(source, form)), options)


def _sample(head: str) -> list[str]:
    return [line.strip() for line in head.splitlines() if line.strip()][:400]


def _best_form(lines: list[str]) -> re.Pattern[str]:
    """The first form that fits nearly as often as any: later ones also fit the start of earlier ones."""
    fits = [sum(bool(_label(form, line)) for line in lines) for form in _FORMS]
    return next(form for form, count in zip(_FORMS, fits, strict=True) if count >= 0.7 * max(fits))


def _label(form: re.Pattern[str], line: str) -> re.Match[str] | None:
    """Names are in capitals, unless a bracketed or leading time leaves no doubt that this is a label."""
    label = form.match(line)
    if not label or _NOT_NAMES.fullmatch(label["speaker"]):
        return None
    words = label["speaker"].partition(" (")[0].split()
    if label["time"] and (len(words) == 1 or line[0].isdigit() or "(" in label[0] or "[" in label[0]):
        return label
    return None if any(word[0].islower() and word not in _PARTICLES for word in words) else label


def _speech(source: Source, form: re.Pattern[str]) -> Iterator[Speech | Rejection]:
    speaker, position, joint = None, None, "\n\n"
    for line in readable_lines(source):
        if isinstance(line, Rejection):
            yield line
            continue
        words = line.strip()
        if label := _label(form, words):
            speaker, position, words, joint = label["speaker"], offset(label["time"]), words[label.end() :], "\n\n"
        if words := _INAUDIBLE.sub("", words).strip():
            yield Speech(words, speaker, position, joint)
            joint = " "
        else:
            joint = "\n\n"
