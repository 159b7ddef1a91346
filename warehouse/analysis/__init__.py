"""A replacement for FlySearch's `analysis` package, built on this project's parser and SQL.

As in FlySearch, and unlike in the rest of this project, a `Run` is one episode.
"""

from warehouse.analysis.criterion_plotter import CriterionPlotter
from warehouse.analysis.report import generate_report
from warehouse.analysis.run import Run, load_all_runs_from_a_dir, load_runs_from_warehouse
from warehouse.analysis.run_analyser import RunAnalyser
from warehouse.analysis.run_visualiser import RunVisualiser
from warehouse.analysis.summaries import convert_runs_from_dir_to_pandas, print_results

__all__ = [
    "CriterionPlotter",
    "Run",
    "RunAnalyser",
    "RunVisualiser",
    "convert_runs_from_dir_to_pandas",
    "generate_report",
    "load_all_runs_from_a_dir",
    "load_runs_from_warehouse",
    "print_results",
]
