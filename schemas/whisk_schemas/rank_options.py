"""Settings of the rankers, ordering, shortening and the relevance filter."""

import msgspec


class RankOptions(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass
