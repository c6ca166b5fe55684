"""Every setting that changes a result. Flags, variables, TOML keys and Python keywords all come from here."""

import re
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from whisk_schemas.errors import WhiskError
from whisk_schemas.graph_options import PRESET_METHODS, GraphOptions
from whisk_schemas.quote_options import QuoteOptions
from whisk_schemas.rank_options import RankOptions


class Settings(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    method: Annotated[str, Meta(description="how to summarize")] = "whisk"
    themes: Annotated[int, Meta(ge=1, le=1000, description="aim for about this many themes")] | None = None
    quotes: Annotated[int, Meta(ge=0, le=100, description="quotes for each theme")] = 3
    words: Annotated[int, Meta(ge=0, le=100_000, description="most words in the overall summary")] = 100
    window: (
        Annotated[float, Meta(gt=0, description="keep only recent texts, such as 24h or 7d", extra={"duration": True})]
        | None
    ) = None
    encoder: Annotated[str, Meta(description="an ONNX sentence encoder: a Hugging Face name or a folder")] | None = None
    quote_options: QuoteOptions = QuoteOptions()
    graph_options: GraphOptions = GraphOptions()
    rank_options: RankOptions = RankOptions()


GROUPS: dict[str, type[msgspec.Struct]] = {
    "quote_options": QuoteOptions,
    "graph_options": GraphOptions,
    "rank_options": RankOptions,
}
_BOUNDS = {"<": "under", "<=": "at most", ">": "over", ">=": "at least"}
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


def parse_duration(value: str) -> float:
    """Seconds in `90`, `30m`, `24h`, `7d` or `2w`."""
    unit = _SECONDS.get(value[-1:].lower())
    try:
        return float(value[:-1]) * unit if unit else float(value)
    except ValueError:
        raise WhiskError(f"{value!r} is not a length of time; write it like 90s, 30m, 24h or 7d") from None


def flat_settings(settings: Settings) -> dict[str, Any]:
    """The settings that differ from their defaults, as `make_settings` takes them."""
    values = msgspec.to_builtins(settings)
    groups = [values.pop(name, {}) for name in GROUPS]
    return values | {name: value for group in groups for name, value in group.items()}


def make_settings(**values: Any) -> Settings:
    """Build checked settings from flat names: `make_settings(method="thesis", graph="pri")`."""
    if isinstance(values.get("window"), str):
        values["window"] = parse_duration(values["window"])
    if values.get("preset") in PRESET_METHODS:
        values.setdefault("method", PRESET_METHODS[values["preset"]])
    for name, group in GROUPS.items():
        for field in msgspec.structs.fields(group):
            if field.default == () and isinstance(values.get(field.name), str):
                values[field.name] = [values[field.name]]
        values[name] = {field: values.pop(field) for field in group.__struct_fields__ if field in values}
    try:
        return msgspec.convert(values, Settings, strict=False)
    except msgspec.ValidationError as error:
        message = str(error).replace("Object contains unknown field", "there is no setting")
        for prefix in (*(f"$.{name}." for name in GROUPS), "$."):
            message = message.replace(prefix, "")
        if bound := re.fullmatch(r"Expected `\w+` ([<>]=?) (\S+) - at `(.+)`", message):
            message = f"{bound[3]} must be {_BOUNDS[bound[1]]} {bound[2]}"
        raise WhiskError(f"bad setting: {message}") from None
