"""The calls that compare models, explain failures and plot both."""

from warehouse.api.handle import Handle


class Comparisons(Handle):
    pass
