"""Which column holds the text, and which the id, author, time, score, parent and stream."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice

from whisk_schemas.errors import WhiskError
from whisk_services.readers import times, values
from whisk_services.readers.column_names import ROLES, is_beside_text, is_question, role_rank, text_rank, words
from whisk_services.readers.limits import NothingToReadError
from whisk_services.readers.options import NO_COLUMN, ReadOptions
from whisk_services.readers.values import Column

Columns = Mapping[str, Column]
_SAMPLE = 300
_WORD = re.compile(r"[\u3040-\u9fff\u0e00-\u0e7f]{2}|(?<!\S)[^\w\s]?[^\W\d_][^\s\d/_=@]*(?!\S)")
_EARLIEST_GUESSED_TIME = 1e8  # smaller numbers are durations or counts


@dataclass
class Layout:
    texts: list[str]
    roles: dict[str, str] = field(default_factory=dict)
    others: list[str] = field(default_factory=list)  # columns that might have been the text

    def describe(self) -> str:
        chosen = [f"text from {_quoted(self.texts)}", *(f"{role} from {name!r}" for role, name in self.roles.items())]
        note = ", ".join(chosen)
        if len(self.texts) > 1:
            note += ". Each text column is a stream of its own; pick some with --text-column NAME"
        if self.others:
            note += f". Not read: {_quoted(self.others)}; pick with --text-column NAME"
        return note


def choose_layout(source: str, columns: Columns, options: ReadOptions) -> Layout:
    if options.text_columns:
        layout = Layout(list(dict.fromkeys(_find(source, columns, name) for name in options.text_columns)))
    else:
        taken = {
            _find(source, columns, name) for name in map(options.column_for, ROLES) if name not in (None, NO_COLUMN)
        }
        layout = _guess_texts(source, {name: column for name, column in columns.items() if name not in taken})
    for role in ROLES:
        if (wanted := options.column_for(role)) is None:
            used = {*layout.texts, *layout.roles.values()}
            found = guess_role(role, {name: column for name, column in columns.items() if name not in used})
        else:
            found = None if wanted == NO_COLUMN else _find(source, columns, wanted)
        if found is not None:
            layout.roles[role] = found
    return layout


def has_prose(columns: Columns, layout: Layout) -> bool:
    """Whether the chosen text is more than a last resort."""
    name = layout.texts[0]
    sample = [value for value in _sample(columns[name]) if isinstance(value, str)]
    return text_rank(name) is not None or (len(sample) >= 10 and _prose(sample))


def _find(source: str, columns: Columns, wanted: str) -> str:
    """A column by its name, its number, its spreadsheet letter or a part of its name."""
    names = list(columns)
    place = int(wanted) if wanted.isdecimal() and len(wanted) < 6 else 0
    if re.fullmatch("[A-Z]{1,2}", wanted):
        place = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(wanted)))
    for found in (
        [name for name in names if name == wanted],
        [name for name in names if words(name) == words(wanted)],
        names[place - 1 : place] if place else [],
        [name for name in names if wanted.casefold() in name.casefold()],
    ):
        if len(found) == 1:
            return found[0]
    raise WhiskError(f"{source}: no single column matches {wanted!r}. The columns are {_quoted(names)}")


def _guess_texts(source: str, columns: Columns) -> Layout:
    samples = {name: [value for value in _sample(column) if isinstance(value, str)] for name, column in columns.items()}
    prose = {name: _prose(sample) for name, sample in samples.items()}
    free = [name for name in columns if prose[name] and not is_beside_text(name)]
    ranks = {name: rank for name in columns if (rank := text_rank(name)) is not None}
    # A name is not enough: `comments` may be a count, and `answer` yes or no.
    named = [name for name in ranks if prose[name]] or [
        name for name in ranks if name.lower() == "text" or (not free and _could_be_text(columns[name]))
    ]
    questions = [name for name in free if is_question(name)]
    if named and not (questions and min(map(ranks.__getitem__, named)) > text_rank("body")):  # type: ignore[operator]
        best = min(ranks[name] for name in named)
        chosen = [name for name in named if ranks[name] == best]
    elif free:
        most = max(_volume(columns[name]) for name in free)
        chosen = [name for name in free if _volume(columns[name]) >= most / 10]
    else:
        chosen = _last_resort(source, samples)
    least = _volume(columns[chosen[0]]) / 20
    return Layout(chosen, others=[name for name in free if name not in chosen and _volume(columns[name]) > least])


def _last_resort(source: str, samples: dict[str, list[str]]) -> list[str]:
    lengths = {name: _mean_words(sample) for name, sample in samples.items() if role_rank("author", name) is None}
    wordy = [name for name, length in lengths.items() if length >= 2]
    if len(samples) == 1 and any(lengths.values()):
        return list(samples)
    if len(wordy) == 1 or (wordy and sorted(lengths.values())[-1] >= 2 * sorted(lengths.values())[-2]):
        return [max(wordy, key=lengths.__getitem__)]
    raise NothingToReadError(
        f"{source}: cannot tell which column holds the text. Pick with --text-column NAME from {_quoted(list(samples))}"
    )


def _sample(column: Column) -> list:
    filled = [value for value in column if value is not None and value != ""]
    return filled[:: len(filled) // _SAMPLE + 1]


def _volume(column: Column) -> int:
    return sum(map(len, {value for value in column if isinstance(value, str)}))


def _mean_words(sample: list[str]) -> float:
    return sum(len(_WORD.findall(value[:300])) for value in sample) / max(len(sample), 1)


def _could_be_text(column: Column) -> bool:
    sample = _sample(column)
    return not sample or any(isinstance(value, str) and values.number(value) is None for value in sample)


def _prose(sample: list[str]) -> bool:
    """Whether people wrote these in their own words. Ticked boxes can be long too, but their parts repeat."""
    if _mean_words(sample) < 3:
        return False
    distinct = dict.fromkeys(value[:1000] for value in sample)
    parts = [part.strip() for value in distinct for part in re.split("[,;|]", value)]
    return len(distinct) >= len(sample) / 3 and len(set(parts)) >= len(parts) / 2


def guess_role(role: str, columns: Columns) -> str | None:
    ranks = {name: rank for name in columns if (rank := role_rank(role, name)) is not None}
    return next((name for name in sorted(ranks, key=ranks.__getitem__) if _suits(role, name, columns[name])), None)


def _suits(role: str, name: str, column: Column) -> bool:
    filled = [value for value in values.without_missing(column) if values.scalar(value) is not None]
    sample = filled[:: len(filled) // 20 + 1]
    if not filled:
        return name == role or role == "parent"
    if role == "id":
        return len(filled) >= len(column) / 2 and not any(isinstance(value, bool) for value in sample)
    if role == "author":  # one name on every row is a stand-in, such as "A Google user"
        return name == role or len(filled) < 50 or len(set(filled)) > 1
    if role == "time":
        sample = list(times.without_serials(sample))
        moments = [times.moment(value, "day-first") or times.moment(value, "month-first") or 0 for value in sample]
        return sum(moment > _EARLIEST_GUESSED_TIME for moment in moments) >= len(sample) / 2
    if role == "score":
        return sum(values.number(value) is not None for value in sample) >= len(sample) / 2
    return True


def _quoted(names: list[str]) -> str:
    shown = ", ".join(repr(name[:100]) for name in islice(names, 60))
    return shown + (f" and {len(names) - 60:,} more" if len(names) > 60 else "")
