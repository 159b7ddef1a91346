"""Summaries of a whole run's folder: its success rates, and a table of its episodes."""

import json
from typing import TYPE_CHECKING, Any

from warehouse.analysis.criterion_plotter import CriterionPlotter
from warehouse.analysis.run import Run, load_all_runs_from_a_dir
from warehouse.analysis.run_analyser import RunAnalyser
from warehouse.api import PathLike
from warehouse.output.table import Table

if TYPE_CHECKING:
    import pandas


def print_results(path: PathLike) -> None:
    """Print the plotter's statistics for a run as JSON.

    The group `anomaly` has the episodes whose target is an anomaly, and `unaggregated` has all
    the others. A group without episodes is left out.
    """
    plotter = CriterionPlotter(load_all_runs_from_a_dir(path))
    groups = plotter.aggregate_runs_per_function(
        lambda run: "anomaly" if run.object_type == "ANOMALY" else "unaggregated"
    )
    print(json.dumps(plotter.plot_accuracy_in_aggregated_runs(groups), indent=4))


def convert_runs_from_dir_to_pandas(directory: PathLike) -> "pandas.DataFrame":
    """Return a row for each episode of a run, with its parameters, verdict and positions."""
    rows = [_episode_row(run) for run in load_all_runs_from_a_dir(directory)]
    columns = tuple(dict.fromkeys(column for row in rows for column in row))
    return Table(columns, [tuple(map(row.get, columns)) for row in rows]).to_pandas()


def _episode_row(run: Run) -> dict[str, Any]:
    analyser, scenario = RunAnalyser(run), run._flight.scenario
    tuples = ("object_coords", "drone_rel_coords")
    row = {name: value for name, value in run.params.items() if name not in tuples}
    row |= {
        "object_type": run.object_type.lower().replace("_", " "),
        "object_visible": analyser.object_visible(),
        "success_criterion": analyser.success_criterion_satisfied(),
        "drone_within_threshold": analyser.drone_within_altitude_threshold(),
        "model_claimed": run.model_claimed,
        "object_x": scenario.object_x_cm,
        "object_y": scenario.object_y_cm,
        "object_z": scenario.object_z_cm,
        "drone_rel_x": scenario.start_x_m,
        "drone_rel_y": scenario.start_y_m,
        "drone_rel_z": scenario.start_z_m,
    }
    for glimpse, position in run._flight.logged_positions.items():
        row |= {
            f"coord_{axis}_{glimpse}": value for axis, value in zip("xyz", position, strict=True)
        }
    return row
