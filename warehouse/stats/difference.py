"""The result of a comparison, paired or not."""

from typing import NamedTuple


class Difference(NamedTuple):
    """The rate of side A minus that of side B, with its interval and two-sided p-value."""

    rate_a: float
    rate_b: float
    difference: float
    ci_low: float
    ci_high: float
    p_value: float
    method: str
    detectable: float | None
    """The smallest true difference found with 80% power; None if no result could be significant."""
    needed: int | None
    """Scenarios in all (per side if unpaired) for 80% power at this difference; None if it is 0."""
