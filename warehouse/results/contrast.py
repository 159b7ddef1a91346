"""Two sides' results on their scenarios, and the test that fits them."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from warehouse.output.rounding import percent
from warehouse.stats import Difference, compare_paired, compare_unpaired

Tally = Mapping[tuple[int, int, int, int], int]
"""(successes_a, episodes_a, successes_b, episodes_b) -> scenarios. A side may have no episodes."""

CONTRAST_COLUMNS = (
    *("paired", "n", "only_a", "only_b", "rate_a", "rate_b"),
    *("difference", "ci_low", "ci_high", "p_value"),
)
CONTRAST_PERCENT = frozenset({"rate_a", "rate_b", "difference", "ci_low", "ci_high"})


class Contrast(NamedTuple):
    """Paired, `n` counts the shared scenarios and the others are left out; else it counts all."""

    paired: bool
    n: int
    only_a: int | None
    only_b: int | None
    test: Difference
    unshared_a: int
    unshared_b: int
    episodes_a: int
    episodes_b: int

    def figures(self) -> tuple[object, ...]:
        """The values of `CONTRAST_COLUMNS`."""
        return (self.paired, self.n, self.only_a, self.only_b, *self.test[:6])


def has_both_sides(tally: Tally) -> bool:
    return any(key[1] for key in tally) and any(key[3] for key in tally)


def contrast(tally: Tally, confidence: float) -> Contrast:
    """A minus B, paired unless that would discard nearly all of both sides."""
    shared = {key: count for key, count in tally.items() if key[1] and key[3]}
    alone_a = Counter({key[:2]: count for key, count in tally.items() if not key[3]})
    alone_b = Counter({key[2:]: count for key, count in tally.items() if not key[1]})
    pairs = sum(shared.values())
    smaller_side = pairs + min(alone_a.total(), alone_b.total())
    is_paired = pairs > 0 and 10 * pairs >= smaller_side
    used = shared if is_paired else tally
    only_a = only_b = None
    if is_paired:
        test = compare_paired(shared, confidence)
        only_a = sum(count for (a, m, b, n), count in shared.items() if a * n > b * m)
        only_b = sum(count for (a, m, b, n), count in shared.items() if a * n < b * m)
    else:
        all_a, all_b = alone_a.copy(), alone_b.copy()
        for key, count in shared.items():
            all_a[key[:2]] += count
            all_b[key[2:]] += count
        test = compare_unpaired(all_a, all_b, confidence)
    return Contrast(
        paired=is_paired,
        n=sum(used.values()),
        only_a=only_a,
        only_b=only_b,
        test=test,
        unshared_a=alone_a.total(),
        unshared_b=alone_b.total(),
        episodes_a=sum(key[1] * count for key, count in used.items()),
        episodes_b=sum(key[3] * count for key, count in used.items()),
    )


def verdict(difference: float, p_adjusted: float, confidence: float) -> str:
    if p_adjusted >= 1 - confidence:
        return "inconclusive"
    return "a_better" if difference > 0 else "b_better"


def points(difference: float, low: float, high: float) -> str:
    """A difference and its interval in percentage points."""
    return f"{percent(difference, '+')} ({percent(low, '+')} to {percent(high, '+')})"


def p_text(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"
