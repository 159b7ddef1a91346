"""The one generator of synthetic logs, for the demo, the tests and the benchmarks."""

import os
from pathlib import Path
from typing import NamedTuple

from warehouse.agents.dry_run import fly_run, scenario_sets
from warehouse.agents.logbook import Layout, write_template
from warehouse.demo.scripted import ScriptedFactory


class _Entrant(NamedTuple):
    model: str
    skill: float
    version: str
    layout: Layout


_ENTRANTS = (
    _Entrant("synthetic-eagle", 0.86, "1.0", "current"),
    _Entrant("synthetic-eagle", 0.90, "1.1", "current"),
    _Entrant("synthetic-heron", 0.70, "1.0", "legacy"),
    _Entrant("synthetic-heron", 0.74, "1.1", "current"),
    _Entrant("synthetic-sparrow", 0.45, "1.0", "legacy"),
    _Entrant("synthetic-pilot", 0.97, "", "human"),
)


def generate_logs(
    root: str | os.PathLike[str], *, scenarios: int = 40, seed: int = 0, with_frames: int = 0
) -> None:
    """Write runs of scripted agents in every layout and suite, and the scenario sets they flew.

    A suite has `scenarios` in each environment, and the anomaly suite half as many. The first
    `with_frames` episodes of each run have pictures and agent state. The same seed gives the
    same files.
    """
    for ending, series in scenario_sets(scenarios, seed).items():
        for number, scenario in enumerate(series):
            write_template(Path(root, "templates", f"synthetic-{ending.lower()}"), number, scenario)
        for model, skill, version, layout in _ENTRANTS:
            if layout == "human" and ending != "City":
                continue
            name = f"{model}-{ending}-v{version}".removesuffix("-v")
            factory = ScriptedFactory(skill, (seed, name), pilot=layout == "human")
            run = Path(root, name)
            fly_run(factory, run, series, version=version, layout=layout, with_frames=with_frames)
