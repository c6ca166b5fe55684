"""Settings of the graph methods."""

import msgspec


class GraphOptions(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass
