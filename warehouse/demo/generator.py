"""Generating synthetic FlySearch logs for the demo, the tests and the benchmarks."""

import os
from pathlib import Path
from typing import NamedTuple

from warehouse.agents.dry_run import fly_run, scenario_sets
from warehouse.agents.logbook import Layout, write_template
from warehouse.demo.scripted import ScriptedFactory


class _ScriptedModel(NamedTuple):
    model: str
    skill: float
    version: str
    layout: Layout


_MODELS = (
    _ScriptedModel("synthetic-eagle", 0.86, "1.0", "current"),
    _ScriptedModel("synthetic-eagle", 0.90, "1.1", "current"),
    _ScriptedModel("synthetic-heron", 0.70, "1.0", "legacy"),
    _ScriptedModel("synthetic-heron", 0.74, "1.1", "current"),
    _ScriptedModel("synthetic-sparrow", 0.45, "1.0", "legacy"),
    _ScriptedModel("synthetic-pilot", 0.97, "", "human"),
)


def generate_logs(
    root: str | os.PathLike[str], *, scenarios: int = 40, seed: int = 0, with_frames: int = 0
) -> None:
    """Write runs of scripted agents in every layout and suite, and the scenario sets they flew.

    Each suite has `scenarios` scenarios in each environment, except that the anomaly suite has half
    as many. The first `with_frames` episodes of each run have pictures and agent state. The same
    seed gives the same files.
    """
    for suffix, run_scenarios in scenario_sets(scenarios, seed).items():
        for number, scenario in enumerate(run_scenarios):
            write_template(Path(root, "templates", f"synthetic-{suffix.lower()}"), number, scenario)
        for model, skill, version, layout in _MODELS:
            if layout == "human" and suffix != "City":
                continue
            name = f"{model}-{suffix}-v{version}".removesuffix("-v")
            factory = ScriptedFactory(skill, (seed, name), pilot=layout == "human")
            run = Path(root, name)
            fly_run(
                factory, run, run_scenarios, version=version, layout=layout, with_frames=with_frames
            )
