"""Settings of the rankers, ordering, shortening and the relevance filter."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from whisk_schemas.trained import BackgroundModel, FilterModel, HmmModel

Order = Literal["chronological", "first-sentence", "experts", "tsp", "tsp-lead", "search"]


def _trained(description: str) -> Meta:
    return Meta(description=description, extra={"file": "json"})


class RankOptions(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    filter: Annotated[FilterModel, _trained("reject off-topic texts; made by `whisk train filter`")] | None = None
    order: Annotated[Order, Meta(description="how to order the overall summary")] | None = None
    shorten: Annotated[bool, Meta(description="cut asides, attributions and adverbials, marking each cut")] = False
    entities: Annotated[bool, Meta(description="favour quotes that hold often-named entities")] = False
    entity_weight: Annotated[float, Meta(ge=0, le=1, description="the entities' share of a quote's score")] = 0.2
    lemmas: Annotated[bool, Meta(description="rankers compare lemmas in place of stems")] = False
    topic_title: Annotated[str, Meta(description="a title that rankers take as their query")] | None = None
    topic_narrative: Annotated[str, Meta(description="a description that rankers add to their query")] | None = None
    background: (
        Annotated[BackgroundModel, _trained("word frequencies for rankers; made by `whisk train background`")] | None
    ) = None
    hmm: Annotated[HmmModel, _trained("the hmm method's model; made by `whisk train hmm`")] | None = None
    generator: (
        Annotated[str, Meta(description="the model that writes generated sentences: a Hugging Face name or a folder")]
        | None
    ) = None
