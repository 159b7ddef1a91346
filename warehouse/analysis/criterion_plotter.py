"""Success rates of groups of episodes."""

import math
import warnings
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from warehouse.analysis.run import Run
from warehouse.analysis.run_analyser import RunAnalyser
from warehouse.episodes.scoring import macro
from warehouse.stats import estimate_rate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Key = TypeVar("Key", bound=Hashable)


class CriterionPlotter:
    """Groups episodes, and computes and plots the success rate of each group."""

    def __init__(self, runs: Iterable[Run]) -> None:
        self.runs = list(runs)

    def aggregate_runs_per_function(
        self, fun: Callable[[Run], Key], fil: Callable[[Run], object] | None = None
    ) -> dict[Key, list[Run]]:
        """Group the episodes that pass `fil` by `fun(run)`, in order of first appearance."""
        groups: dict[Key, list[Run]] = {}
        for run in self.runs:
            if fil is None or fil(run):
                groups.setdefault(fun(run), []).append(run)
        return groups

    def get_runs_aggregated_per_type(self) -> dict[str, list[Run]]:
        """Group the episodes by object type, such as "POLICE_CAR"."""
        return self.aggregate_runs_per_function(lambda run: run.object_type)

    def get_runs_aggregated_per_height_bin(self) -> dict[str, list[Run]]:
        """Group the episodes by start altitude, in bins such as "30 - 40", from low to high."""

        def altitude(run: Run) -> float | None:
            return run._flight.scenario.start_z_m

        def order(group: tuple[str, list[Run]]) -> float:
            return math.inf if (start := altitude(group[1][0])) is None else start

        groups = self.aggregate_runs_per_function(lambda run: macro("height_bin", altitude(run)))
        return dict(sorted(groups.items(), key=order))

    def plot_accuracy_in_aggregated_runs(
        self,
        variable_to_runs: Mapping[Key, Sequence[Run]],
        ax: "Axes | None" = None,
        success_criterion: Callable[[Run], object] | None = None,
        threshold: float = 10,
    ) -> dict[Key, dict[str, Any]]:
        """Return each group's success rate with its 95% Clopper-Pearson interval.

        The rates are also drawn as bars if `ax` is given. Episodes are judged by the official
        criterion at `threshold`, unless `success_criterion` gives a function to judge them.
        """

        def official(run: Run) -> bool:
            return RunAnalyser(run).success_criterion_satisfied(threshold)

        is_success = success_criterion or official
        statistics, repeats = {}, 0
        for key, group in variable_to_runs.items():
            runs = list(group)
            statistics[key] = _rate_statistics(
                sum(bool(is_success(run)) for run in runs), len(runs)
            )
            repeats += len(runs) - len({run._flight.scenario.scenario_id for run in runs})
        if repeats:
            warnings.warn(
                "A group holds a scenario more than once. As in FlySearch, the intervals treat "
                "episodes as independent and may be too narrow; `success` clusters by scenario.",
                stacklevel=2,
            )
        if ax is not None:
            _draw_bars(ax, statistics)
        return statistics


def _rate_statistics(successes: int, n: int) -> dict[str, Any]:
    rate = estimate_rate({(1, 1): successes, (0, 1): n - successes})
    if rate.rate is None or rate.ci_low is None or rate.ci_high is None:
        unknown = {"mean": None, "std": None, "conf_int": (0.0, 1.0), "sem": None}
        return {**unknown, "n": 0, "total_successes": 0}
    return {
        "mean": round(rate.rate, 4),
        "std": round(math.sqrt(rate.rate * (1 - rate.rate)), 4),
        "conf_int": (round(float(rate.ci_low), 4), round(float(rate.ci_high), 4)),
        "sem": rate.sem or 0.0,
        "n": n,
        "total_successes": successes,
    }


def _draw_bars(ax: "Axes", statistics: Mapping[Key, Mapping[str, Any]]) -> None:
    from warehouse.plots.style import plain

    groups = list(statistics.values())
    means = [math.nan if each["mean"] is None else each["mean"] for each in groups]
    errors = [
        [abs(each["conf_int"][end] - mean) for each, mean in zip(groups, means, strict=True)]
        for end in (0, 1)
    ]
    places = range(len(groups))
    ax.bar(places, means, yerr=errors if groups else None, capsize=3)
    labels = [f"{plain(str(key))} (n={each['n']})" for key, each in statistics.items()]
    ax.set_xticks(places, labels, rotation=30, ha="right", rotation_mode="anchor")
    ax.set_ylim(0, 1)
    ax.set_ylabel("Success rate, with 95% interval")
