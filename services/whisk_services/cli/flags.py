"""Flags for the settings, made from their definitions so that the two cannot differ."""

import argparse
import logging
import tomllib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec

from whisk_schemas.errors import WhiskError
from whisk_schemas.graph_options import PRESET_METHODS
from whisk_schemas.settings import GROUPS, Settings, flat_settings, make_settings
from whisk_services.cli.text_files import read_text_file

log = logging.getLogger(__name__)

_ANY_METHOD = ("quote_unit", "min_quote_words", "max_quote_words")
_A_RANKER = "a ranker, such as --method lexrank"
_METAVARS = {"method": "NAME", "encoder": "NAME", "generator": "NAME", "by": "FIELD"}
_TITLES = {
    "graph_options": "graph methods (thesis, opinosis, spork) and the size of quotes",
    "rank_options": "rankers, order, shortening and the relevance filter",
}


def _fields() -> Iterator[tuple[str, str, Any, msgspec.Meta, Any]]:
    """Each setting's group, name, type, description and default."""
    groups: dict[str, type[msgspec.Struct]] = {"": Settings, **GROUPS}
    for group, struct in groups.items():
        for field in msgspec.structs.fields(struct):
            kind = get_args(field.type)[0] if get_origin(field.type) is Union else field.type
            if get_origin(kind) is Annotated:
                yield group, field.name, get_args(kind)[0], get_args(kind)[1], field.default


def add_settings(
    parser: argparse.ArgumentParser, only: Collection[str] | None = None, methods: Collection[str] = ()
) -> None:
    """`only` names the settings, or groups of them, that a command heeds, and `methods` the methods that it runs."""
    from whisk_core.methods import METHODS

    general = parser.add_argument_group("settings")
    general.add_argument("--config", metavar="FILE", help="a TOML file of settings, named like the flags")
    sections = {group: parser.add_argument_group(title) for group, title in _TITLES.items()}
    for group, name, kind, meta, default in _fields():
        if only is not None and group not in only and name not in only:
            continue
        options: dict[str, Any] = {"metavar": _METAVARS.get(name, "TEXT")}
        if name == "method" and methods:
            options, default = {"choices": list(methods)}, next(iter(methods))
        elif meta.extra:
            options = {"metavar": "FILE" if "file" in meta.extra else "TIME"}
        elif kind in (int, float):
            options = {"metavar": "N", "type": kind}
        elif kind is bool:
            options = {"action": argparse.BooleanOptionalAction}
        elif get_origin(kind) is Literal:
            options = {"choices": get_args(kind)}
        elif get_origin(kind) is tuple:
            options["action"] = "append"
        choices = f": {', '.join(METHODS)}" if name == "method" and not methods else ""
        usual = f" (default: {default})" if default and (only is None or name == "method") else ""
        sections.get(group, general).add_argument(
            f"--{name.replace('_', '-')}", help=f"{meta.description}{choices}{usual}", **options
        )


def settings_from(args: argparse.Namespace, base: Settings | None = None) -> Settings:
    """The settings for running one method, with a warning for each flag that this method has no use for."""
    settings = given_settings(args, base)
    method, options = settings.method, settings.rank_options
    ranks = method != "whisk" and method not in PRESET_METHODS.values()
    papers_groups = method in PRESET_METHODS.values() and settings.graph_options.grouping != "themes"
    needs = {
        "themes": (not papers_groups, "--grouping themes"),
        "hmm": (method == "hmm", "--method hmm"),
        "generator": (method in ("abstractive", "nodapl"), "--method abstractive or nodapl"),
        "entity_weight": (options.entities or method == "nodapl", "--entities"),
        **dict.fromkeys(("lemmas", "background"), (ranks or bool(options.order), _A_RANKER)),
        **dict.fromkeys(("topic_title", "topic_narrative"), (ranks, _A_RANKER)),
    }
    for name, (met, need) in needs.items():
        if getattr(args, name, None) and not met:
            log.warning("--%s has no effect without %s", name.replace("_", "-"), need)
    return settings


def given_settings(args: argparse.Namespace, base: Settings | None = None) -> Settings:
    """What the user gave by flag or variable, laid over the TOML file, laid over `base`."""
    files = {name: meta.extra["file"] for _, name, _, meta, _ in _fields() if meta.extra and "file" in meta.extra}
    given = {name: value for _, name, *_ in _fields() if (value := getattr(args, name, None)) is not None}
    layers = [(_parse(Path(args.config), "toml"), Path(args.config).parent)] if args.config else []
    values = flat_settings(base or Settings())
    for layer, folder in [*layers, (given, Path())]:
        if "preset" in layer:  # which implies its method
            values.pop("method", None)
        for key, value in layer.items():
            name = key.replace("-", "_")
            values[name] = _parse(folder / value, files[name]) if name in files and isinstance(value, str) else value
    return make_settings(**values)


def check_graph_settings(settings: Settings) -> None:
    """Refuse what only a graph method would heed, so that it is not silently ignored."""
    unheeded = [name for name in msgspec.to_builtins(settings.graph_options) if name not in _ANY_METHOD]
    if unheeded and settings.method not in PRESET_METHODS.values():
        raise WhiskError(f"--{unheeded[0].replace('_', '-')} needs --method thesis, opinosis or spork")


def _parse(path: Path, form: str) -> Any:
    text = read_text_file(path)
    if form == "lines":
        return tuple(filter(None, map(str.strip, text.splitlines())))
    try:
        return tomllib.loads(text) if form == "toml" else msgspec.json.decode(text)
    except (ValueError, msgspec.DecodeError) as error:
        raise WhiskError(f"{path} cannot be read as {form.upper()}: {error}") from None
