"""The calls that export data."""

from warehouse.api.handle import Handle


class Exporting(Handle):
    pass
