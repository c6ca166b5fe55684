"""Who spoke, on which side and where in the recording, from a hearing's other columns."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Text
from whisk_services.readers.column_names import words
from whisk_services.readers.times import offset
from whisk_services.reports.wording import LONGEST_RECORDING

# Surest first. "Position" can be a side or a place in the recording: its values tell which.
COLUMN_NAMES = {
    "role": ("role", "persontype", "speakertype", "speakerrole"),
    "stance": ("stance", "alignment", "side", "position"),
    "position": (
        *("videoposition", "position", "videotime", "offset"),
        *("start", "starttime", "seconds", "timestamp", "time"),
    ),
    "video": ("videourl", "video", "videolink", "recording", "url", "link"),
}


def with_details(utterances: Sequence[Text], columns: Mapping[str, str | None]) -> list[Text]:
    """Each utterance with just the keys of COLUMN_NAMES as its `meta`. `columns` are the user's own choices."""
    present = list(dict.fromkeys(name for utterance in utterances for name in utterance.meta or {}))
    plain = {"".join(words(name)): name for name in present}
    sources = {}
    for detail, names in COLUMN_NAMES.items():
        if chosen := columns.get(detail):
            names = ("".join(words(chosen)),)
            if names[0] not in plain and not (detail == "position" and any(u.time is not None for u in utterances)):
                raise WhiskError(
                    f"--{detail}-column: there is no column {chosen!r} among {', '.join(present) or 'none'}"
                )
        sources[detail] = [plain[name] for name in names if name in plain]
    name_parts = [plain[name] for name in ("first", "firstname", "last", "lastname") if name in plain]

    def detailed(utterance: Text) -> Text:
        meta = utterance.meta or {}
        details = {}
        for detail, names in sources.items():
            values = (_READERS[detail](str(meta[name]).strip()) for name in names if name in meta)
            if (value := next((value for value in values if value is not None), None)) is not None:
                details[detail] = value
        if utterance.time is not None and 0 <= utterance.time < LONGEST_RECORDING:
            details.setdefault("position", utterance.time)
        speaker = " ".join(str(meta[name]) for name in name_parts if name in meta)
        return replace(utterance, author=utterance.author or speaker or None, meta=details)

    return [detailed(utterance) for utterance in utterances]


def _label(value: str) -> str | None:
    return value if value and offset(value) is None else None


def _address(value: str) -> str | None:
    return value if value.lower().startswith(("http://", "https://")) else None


_READERS: dict[str, Callable[[str], Any]] = {"role": _label, "stance": _label, "position": offset, "video": _address}
