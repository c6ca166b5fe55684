"""Settings of quotes, breakdowns and extensions."""

import msgspec


class QuoteOptions(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass
