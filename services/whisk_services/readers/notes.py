"""Telling the user what was chosen, without saying the same of every file in a folder."""

import logging
from functools import lru_cache
from pathlib import PurePath

log = logging.getLogger(__package__)

_FILES_TOLD = 3


def note(source: str, choice: str) -> None:
    folder = PurePath(source).parent
    told = _told(str(folder), choice) if folder.name else []  # uploads have no folder
    if source not in told and len(told) < _FILES_TOLD:
        told.append(source)
    if source in told:
        log.info(
            "%s: %s%s", source, choice, " (not said again for this folder)" * (told.index(source) == _FILES_TOLD - 1)
        )


@lru_cache(maxsize=256)
def _told(folder: str, choice: str) -> list[str]:
    return []
