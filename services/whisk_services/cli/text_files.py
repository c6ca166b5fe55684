"""The small files that flags name: settings, word lists, models and references."""

from pathlib import Path

from whisk_schemas.errors import WhiskError


def read_text_file(name: str | Path) -> str:
    try:
        return Path(name).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise WhiskError(f"{name}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise WhiskError(f"{name}: byte {error.start + 1} is not UTF-8; save the file as UTF-8") from None
