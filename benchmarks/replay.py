"""Replay every pair of models in FlySearch's published logs, and say what stopping early saves.

Run `python benchmarks/replay.py flysearch.duckdb` on a warehouse of those logs. The scenarios of
FS-1 arrive in the order of their folders, one of each environment at a time.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import combinations
from statistics import median

from warehouse import Warehouse
from warehouse.stats.anytime import Histogram, live_p_value
from warehouse.stats.multiplicity import holm

ALPHA = 0.05
CLOSE = 0.05

Rule = Callable[[Sequence[Counter[float]]], bool]


def _is_behind(gaps: Histogram) -> bool:
    return gaps[-1] > gaps[1]


def suite_is_settled(cells: Sequence[Counter[float]]) -> bool:
    return live_p_value(sum(cells, Counter[float]())) < ALPHA


def watch_ends(cells: Sequence[Counter[float]]) -> bool:
    """Whether one cell shows side A to be worse, or all show it to be better."""
    settled = [p < ALPHA for p in holm(map(live_p_value, cells))]
    return all(settled) or any(
        is_settled and _is_behind(gaps) for is_settled, gaps in zip(settled, cells, strict=True)
    )


def share_saved(rounds: Sequence[Sequence[int]], is_settled: Rule) -> float:
    cells = [Counter[float]() for _ in rounds[0]]
    for flown, gaps in enumerate(rounds, 1):
        for cell, gap in zip(cells, gaps, strict=True):
            cell[gap] += 1
        if is_settled(cells):
            return 1 - flown / len(rounds)
    return 0.0


def rounds_of_pairs(wh: Warehouse) -> list[list[list[int]]]:
    """Return the rounds of gaps of each pair of models, with the weaker one as side A."""
    outcomes: dict[str, dict[str, dict[int, int]]] = defaultdict(lambda: defaultdict(dict))
    for model, environment, task, success in wh.query(
        "select model, environment, task_id, success::int from counted_trials "
        "where suite = 'FS-1' and not is_ablation order by episode, environment"
    ).rows:
        outcomes[model][environment][task] = success
    models = sorted(outcomes.values(), key=lambda its: sum(sum(c.values()) for c in its.values()))
    pairs = []
    for a, b in combinations(models, 2):
        cells = [[x - b[cell][task] for task, x in a[cell].items()] for cell in a]
        pairs.append([list(gaps) for gaps in zip(*cells, strict=True)])
    return pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warehouse")
    pairs = rounds_of_pairs(Warehouse(parser.parse_args().warehouse))
    are_close = [abs(sum(map(sum, its))) <= CLOSE * sum(map(len, its)) for its in pairs]
    swapped = [[[-gap for gap in gaps] for gaps in its] for its in pairs]
    print("| Rule | Pairs stopped early | Median saving | Pairs within 5 points stopped early |")
    print("|---|--:|--:|--:|")
    for name, rule, replayed in (
        ("`compare --live --by suite`", suite_is_settled, pairs),
        ("`--until-settled`, watching the weaker model", watch_ends, pairs),
        ("`--until-settled`, watching the stronger model", watch_ends, swapped),
    ):
        saved = [share_saved(rounds, rule) for rounds in replayed]
        close = [share for share, is_close in zip(saved, are_close, strict=True) if is_close]
        stopped = [f"{sum(map(bool, its))} of {len(its)}" for its in (saved, close)]
        print(f"| {name} | {stopped[0]} | {median(saved):.0%} | {stopped[1]} |")


if __name__ == "__main__":
    main()
