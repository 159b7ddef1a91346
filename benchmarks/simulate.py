"""Check that every 95% interval covers at least 93% and every 5% test rejects at most 6%.

Run `python benchmarks/simulate.py`. It prints each method's worst design, and exits 1 on a miss
outside the table of known corners in docs/statistics.md.
"""

import argparse
import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
import simulate_amounts as amounts
import simulate_claims as claims
import simulate_costs as costs
import simulate_counting as counting
import simulate_defaults as defaults
import simulate_factors
import simulate_live
import simulate_moves
import simulate_plans
import simulate_studies as studies
from simulate_studies import Check, Result

MANUAL = Path(__file__).resolve().parent.parent / "docs" / "statistics.md"
STUDIES = {
    study.__name__: study
    for study in (
        *(studies.plain_rates, studies.plain_paired, studies.nested_paired, studies.plain_unpaired),
        *(studies.repeated_rates, studies.pooled_rates, claims.view_bounds),
        *(studies.repeated_paired, studies.repeated_unpaired),
        *(counting.chosen_repeats, counting.unscored_trials, defaults.scores, defaults.ratings),
        *(defaults.replicated_rates, defaults.replicated_gaps),
        *(defaults.clusters, defaults.replicated_clusters),
        *(claims.totals, claims.total_gaps, defaults.widened_totals, claims.ranks),
        *(claims.best_checkpoint, claims.pass_rates, claims.margins),
        *(simulate_plans.planned_tasks, simulate_plans.planned_runs),
        simulate_factors.factor_effects,
        simulate_moves.task_moves,
        *(costs.costs_per_success, costs.fronts),
        *(amounts.amount_means, amounts.amount_gaps, amounts.widened_amounts),
        *(simulate_live.live_rates, simulate_live.live_gaps),
    )
}


class Corner(NamedTuple):
    """Where a method is documented to miss the bar, and by how much at most."""

    largest_n: int
    worst_error: float


def known_corners() -> dict[Check, Corner]:
    """The manual's rows of the form `| Wilson | n ≤ 50 | coverage ≥ 90% |`, by check."""
    row = re.compile(r"^\| ([^|]+) \| n ≤ (\d+) \| (coverage ≥|rejection ≤) ([\d.]+)% \|", re.M)
    corners = {}
    for name, n, measure, percent in row.findall(MANUAL.read_text(encoding="utf-8")):
        share, is_test = float(percent) / 100, measure.startswith("rejection")
        corners[Check(name, is_test)] = Corner(int(n), share if is_test else 1 - share)
    return corners


def is_unexpected(result: Result, corners: dict[Check, Corner]) -> bool:
    """Whether the result misses the bar outside its method's known corner."""
    if result.error <= result.check.bar:
        return False
    corner = corners.get(result.check)
    return corner is None or result.n > corner.largest_n or result.error > corner.worst_error


def run(seed: int, names: Sequence[str]) -> list[Result]:
    """The studies with these names. Each has its own generator, so it gives the same alone."""
    return [result for name in names for result in STUDIES[name](np.random.default_rng(seed))]


def print_table(results: list[Result]) -> None:
    """One Markdown row per method."""
    by_check: dict[Check, list[Result]] = defaultdict(list)
    for result in results:
        by_check[result.check].append(result)
    print("| Method | Measure | Designs | Misses | Mean | Worst | Worst design |")
    print("|---|---|--:|--:|--:|--:|---|")
    names = list(dict.fromkeys(check.name for check in by_check))
    for check in sorted(by_check, key=lambda check: (names.index(check.name), check.is_test)):
        rows = by_check[check]
        worst = max(rows, key=lambda row: row.error)
        cells = (
            check.name,
            "rejection" if check.is_test else "power" if check.is_power else "coverage",
            f"{len(rows):,}",
            str(sum(row.error > check.bar for row in rows)),
            _percent(check, fmean(row.error for row in rows)),
            _percent(check, worst.error),
            worst.design,
        )
        print(f"| {' | '.join(cells)} |")


def _percent(check: Check, error: float) -> str:
    return f"{error if check.is_test else 1 - error:.1%}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="for the designs that are sampled")
    parser.add_argument("--misses", action="store_true", help="list the known misses too")
    parser.add_argument("--only", nargs="+", choices=STUDIES, help="run just these studies")
    options = parser.parse_args()

    corners = known_corners()
    results = run(options.seed, options.only or list(STUDIES))
    print_table(results)
    for result in results:
        found = f"{result.check.name}: {_percent(result.check, result.error)} at {result.design}"
        if is_unexpected(result, corners):
            print(f"{found}, not a known corner in {MANUAL.name}", file=sys.stderr)
        elif options.misses and result.error > result.check.bar:
            print(found)
    return int(any(is_unexpected(result, corners) for result in results))


if __name__ == "__main__":
    sys.exit(main())
