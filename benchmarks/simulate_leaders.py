"""How often the leaderboard finds a model below the best when all models are equal.

The best is picked from the data, so Holm's correction over the tests against it does not hold
the level for a column as a whole. Over all pairs it does, and this exits 1 if that fails.
"""

import sys
from itertools import combinations

import numpy as np

from warehouse.stats import compare_paired, holm

SCENARIOS, RATE, DRAWS = 200, 0.4, 4000


def p_value(a: np.ndarray, b: np.ndarray) -> float:
    only_a, only_b = int((a & ~b).sum()), int((b & ~a).sum())
    alike = len(a) - only_a - only_b
    return compare_paired({(1, 1, 0, 1): only_a, (0, 1, 1, 1): only_b, (0, 1, 0, 1): alike}).p_value


def false_findings(models: int, rng: np.random.Generator) -> tuple[float, float]:
    """The share of columns with one: against the best, and over all pairs."""
    against_best = all_pairs = 0
    for _ in range(DRAWS):
        flown = sorted(rng.random((models, SCENARIOS)) < RATE, key=np.sum, reverse=True)
        p_values = [p_value(a, b) for a, b in combinations(flown, 2)]
        against_best += min(holm(p_values[: models - 1])) < 0.05
        all_pairs += min(holm(p_values)) < 0.05
    return against_best / DRAWS, all_pairs / DRAWS


if __name__ == "__main__":
    rng = np.random.default_rng(1)
    found = {models: false_findings(models, rng) for models in (3, 7, 12)}
    print("| Equal models | Against the best | All pairs |\n|--:|--:|--:|")
    for models, (against_best, all_pairs) in found.items():
        print(f"| {models} | {against_best:.1%} | {all_pairs:.1%} |")
    sys.exit(any(all_pairs > 0.06 for _, all_pairs in found.values()))
