"""The metrics that are measured and not judged: SPL and the amounts."""

from warehouse.errors import UsageError, WarehouseError
from warehouse.output.notes import listed
from warehouse.trials.abilities import fits_only, source_can
from warehouse.trials.metrics import CellMetrics, Metric
from warehouse.trials.outcomes import IS_SCORED
from warehouse.trials.selected import SelectedTrials
from warehouse.trials.temporary_tables import temporary_table


def with_measure(trials: SelectedTrials) -> str:
    """Return the trials' relation, with a column that is named as the metric."""
    if trials.selection.metric != "spl":
        return trials.relation
    threshold = float(trials.selection.threshold)
    paths = temporary_table(
        trials.snapshot,
        "select episode_id as flight_id, path_efficiency "
        f"from episode_efficiency_at(threshold := {threshold!r}::double)",
    )
    return (
        "(select trial.*, success::double * path_efficiency as spl "
        f"from {trials.relation} as trial left join {paths} on trial_id = flight_id)"
    )


def measured_metrics(trials: SelectedTrials, attempts: str) -> CellMetrics:
    """Return the metric that was asked for. It is an error if it does not fit the `attempts`.

    A mean rests on the trials that a success rate would, as far as their value is known. So a trial
    that crashed early makes no entry look cheap, unless it also counts as a failure.
    """
    name, fetch = trials.selection.metric, trials.snapshot.fetch
    assert name is not None
    is_in_rate = "true" if trials.selection.unscored == "fail" else IS_SCORED
    outcome = f"case when {is_in_rate} then {name}::double end"
    without_paths = f"select distinct source from {attempts} where not {source_can('positions')}"
    if name == "spl" and (others := fetch(without_paths)):
        raise UsageError(
            f"{fits_only('--metric spl', 'positions')}, and the selected trials include some from "
            f"{listed(sorted(source for (source,) in others))}."
        )
    [(scored, known)] = fetch(
        f"select count(*) filter ({IS_SCORED}), count({outcome}) from {attempts}"
    )
    if scored and not known:
        prices = ", or price tokens or glimpses with --prices" * (name == "cost")
        raise WarehouseError(
            f"No selected {trials.trial_word} has a value for {name}. "
            f"Choose another --metric{prices}."
        )
    return CellMetrics(Metric.named(name), {}, outcome)
