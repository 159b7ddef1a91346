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
    """The smallest true difference that the test would find with 80% power. It is None if the
    sample is so small that no result could be significant."""
    needed: int | None
    """How many scenarios would give 80% power at the observed difference. The number is for each
    side if the comparison is unpaired, and it is None if the difference is 0."""
