"""Settings of quotes, breakdowns and extensions."""

from typing import Annotated

import msgspec
from msgspec import Meta


class QuoteOptions(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    by: Annotated[
        tuple[str, ...],
        Meta(description="break each theme down by this field of the texts, or by an extension such as sentiment"),
    ] = ()
