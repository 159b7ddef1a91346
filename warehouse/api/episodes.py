"""The calls about single episodes."""

from warehouse.api.handle import Handle


class Episodes(Handle):
    pass
