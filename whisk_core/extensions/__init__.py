"""Extensions add a field to every text."""

from whisk_schemas.inputs import Texts
from whisk_schemas.settings import Settings


def annotate(batch: Texts, settings: Settings) -> Texts:
    return batch
