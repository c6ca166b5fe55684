"""Any flag can come from a variable: `--max-gap 4` is `WHISK_MAX_GAP=4`. A flag that is given wins."""

import argparse
import os
from collections.abc import Sequence

from whisk_schemas.errors import WhiskError

_SWITCHES = {"1": True, "true": True, "yes": True, "on": True, "0": False, "false": False, "no": False, "off": False}


def apply_environment(parser: argparse.ArgumentParser, arguments: Sequence[str]) -> None:
    given = {argument.partition("=")[0] for argument in arguments}
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for chosen in action.choices.keys() & arguments[1:2]:
                apply_environment(action.choices[chosen], arguments[1:])
        flag = next((each for each in action.option_strings if each.startswith("--")), "--help")
        name = "WHISK_" + flag[2:].upper().replace("-", "_")
        if flag != "--help" and os.environ.get(name) and given.isdisjoint(action.option_strings):
            action.default, action.required = _value(action, name, os.environ[name]), False


def _value(action: argparse.Action, name: str, text: str) -> object:
    # The value may be a secret, so no message repeats it.
    if action.nargs == 0:
        if text.lower() not in _SWITCHES:
            raise WhiskError(f"{name} must be true or false")
        switched = _SWITCHES[text.lower()]
        return switched if action.const is None else action.const if switched else action.default
    try:
        value = action.type(text) if callable(action.type) else text
    except (ValueError, argparse.ArgumentTypeError):
        raise WhiskError(f"{name} is not a value that {action.option_strings[-1]} takes") from None
    if action.choices and value not in action.choices:
        raise WhiskError(f"{name} must be one of {', '.join(map(str, action.choices))}")
    return [value] if isinstance(action, argparse._AppendAction) else value
