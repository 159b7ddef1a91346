"""The calls that write a site."""

from warehouse.api.handle import Handle


class Reporting(Handle):
    pass
