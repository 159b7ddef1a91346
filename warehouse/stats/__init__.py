"""Intervals and tests for success rates, as pure functions of counts.

A cluster is all the attempts at one scenario. Attempts in a cluster tend to agree, so they are not
treated as independent. docs/statistics.md describes the methods.
"""

from warehouse.stats.binomial import clopper_pearson, wilson
from warehouse.stats.difference import Difference
from warehouse.stats.multiplicity import holm
from warehouse.stats.paired import Pairs, compare_paired
from warehouse.stats.rates import Rate, estimate_rate
from warehouse.stats.sample import Clusters
from warehouse.stats.unpaired import compare_unpaired

__all__ = [
    "Clusters",
    "Difference",
    "Pairs",
    "Rate",
    "clopper_pearson",
    "compare_paired",
    "compare_unpaired",
    "estimate_rate",
    "holm",
    "wilson",
]
