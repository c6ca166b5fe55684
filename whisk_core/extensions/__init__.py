"""Extensions add a field to every text as it arrives. Naming one in `by` turns it on."""

from collections.abc import Callable, Sequence
from functools import cache

from msgspec.structs import replace

from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Text, Texts
from whisk_schemas.settings import Settings

ENTRY_POINT_GROUP = "whisk.extensions"

Extension = Callable[[Sequence[Text]], Sequence[str | int | float | bool | None]]
"""A value for each text, or None. It must depend on that text alone, and may be called from several threads."""


def annotate(batch: Texts, settings: Settings) -> Texts:
    """The batch with a metadata field from each extension in `by`. A text that brings the field keeps its own."""
    for name in settings.quote_options.by:
        if extension := find_extension(name):
            batch = replace(batch, texts=_with_field(batch.texts, name, extension))
    return batch


@cache
def find_extension(name: str) -> Extension | None:
    if name == "sentiment":
        from whisk_core.extensions.sentiment import sentiment

        return sentiment
    from importlib.metadata import entry_points

    for entry in entry_points(group=ENTRY_POINT_GROUP, name=name):
        try:
            return entry.load()
        except (ImportError, AttributeError) as error:
            raise WhiskError(f"the extension {name!r} could not be loaded from {entry.value}: {error}") from error
    return None


def _with_field(texts: list[Text], name: str, extension: Extension) -> list[Text]:
    lacking = [index for index, text in enumerate(texts) if name not in (text.meta or ())]
    values = list(extension([texts[index] for index in lacking])) if lacking else []
    if len(values) != len(lacking):
        raise WhiskError(f"the extension {name!r} gave {len(values)} values for {len(lacking)} texts")
    texts = list(texts)
    for index, value in zip(lacking, values, strict=True):
        if not isinstance(value, str | int | float | None):
            raise WhiskError(f"the extension {name!r} gave a {type(value).__name__}, not a string, number or None")
        if value is not None:
            texts[index] = replace(texts[index], meta={**(texts[index].meta or {}), name: value})
    return texts
