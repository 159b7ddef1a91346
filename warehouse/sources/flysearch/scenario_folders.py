"""Writing scenarios as the folders that FlySearch's `benchmark` command flies."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from warehouse.errors import InputError
from warehouse.output.escape import shell
from warehouse.sources.flysearch.episode import read_setup
from warehouse.sources.flysearch.frames import FolderOpener
from warehouse.sources.flysearch.layout import PARAMETERS
from warehouse.sources.flysearch.numbers import parse_triple
from warehouse.sources.flysearch.parameters import parse_parameters
from warehouse.sources.flysearch.protocol import FS_2, SUITES, UNKNOWN
from warehouse.sources.flysearch.records import Setup
from warehouse.sources.flysearch.traits import FLYSEARCH
from warehouse.sources.task_files import Query, TaskBatch, WantedTask

# These describe one flight of a scenario, and not the scenario.
_OF_A_FLIGHT = FLYSEARCH.idle_parameters | {"synthetic"}
_TRIPLES = ("object_coords", "object_rot", "drone_rel_coords")
_NUMPY_SCALAR = re.compile(r"(?:np|numpy)\.(?:\w+\('?(.*?)'?\)|(True|False)_)")

# The warehouse has the parameters of scored flights. Those of other folders are only on disk.
_PLACES = """
select episodes.scenario_id, run_id, inferred_suite, parameters,
    null as path, null as member, null as folder, episode_id
from episodes inner join scenario_parameters using (parameters_id)
where episodes.scenario_id in ({ids})
qualify episode_id = min(episode_id) over (partition by episodes.scenario_id, run_id)
union all
select scenario_id, sources.run_id, inferred_suite, null, path, member, folder, episode_id
from episode_folders inner join sources using (source_id)
where state != 'read' and scenario_id in ({ids})
order by path nulls first, episode_id
"""


@dataclass
class ScenarioFolders(TaskBatch):
    """Scenarios of one environment and one set of rules, with the parameters of each."""

    parameters: list[dict[str, str]] = field(default_factory=list)

    def write(self, folder: Path, stem: str) -> Path:
        for number, parameters in enumerate(self.parameters):
            (scenario := folder / stem / str(number)).mkdir(parents=True)
            (scenario / PARAMETERS).write_text(json.dumps(parameters, indent=4), "ascii")
        return folder / stem

    def command(self, path: Path, run_name: str, agent: str | None) -> tuple[str, str]:
        """The harness takes its options before the word `benchmark`."""
        words = ["--agent", agent] if agent else []
        words += ["--run-name", run_name, "--number-of-runs", str(len(self.tasks))]
        start = 'python flysearch.py --model-backend "$MODEL_BACKEND" --model-name "$MODEL_NAME"'
        return f"{start} {shell(*words, 'benchmark', str(path))}", f"all_logs/{run_name}"


def scenario_folders(query: Query, tasks: Sequence[WantedTask]) -> list[ScenarioFolders]:
    """Share scenarios out, since the first in a folder decides the world and the rules for all."""
    places = defaultdict(list)
    for place in query(_PLACES.format(ids=", ".join(f"{task.task_id:d}" for task in tasks))):
        places[place["scenario_id"]].append(place)
    batches: dict[tuple[str, str | None], ScenarioFolders] = {}
    with FolderOpener() as opener:
        for task in tasks:
            own_first = sorted(places[task.task_id], key=lambda its: its["run_id"] != task.run_id)
            if not (found := _first_whole_setup(opener, own_first)):
                continue
            setup, inferred_suite = found
            is_fs_2 = (task.suite if task.suite in SUITES else inferred_suite) == FS_2.name
            label = None if task.suite in (inferred_suite, UNKNOWN) else task.suite
            name = "-".join(filter(None, [label or "fs2" * is_fs_2, setup.scenario.environment]))
            batch = batches.setdefault((name, label), ScenarioFolders(name, suite_label=label))
            batch.tasks.append(task)
            batch.parameters.append(_for_harness(setup, is_fs_2))
    return list(batches.values())


def _first_whole_setup(
    opener: FolderOpener, places: Iterable[dict[str, Any]]
) -> tuple[Setup, str | None] | None:
    """Return the first parameters that still describe their scenario in full, with its suite."""
    for place in places:
        with suppress(InputError):
            if place["parameters"]:
                setup = parse_parameters(place["parameters"].encode())
            else:
                setup = read_setup(opener.open(place["path"], place["member"], place["folder"]))
            scenario = setup.scenario
            is_whole = None not in (scenario.seed, scenario.object_x_cm, scenario.start_x_m)
            if is_whole and scenario.scenario_id == place["scenario_id"]:
                return setup, place["inferred_suite"]
    return None


def _for_harness(setup: Setup, is_fs_2: bool) -> dict[str, str]:
    """Return the parameters in the only form that the harness reads: plain numbers, as strings."""
    scenario = setup.scenario
    parameters = {
        key: _plain_text(key, value)
        for key, value in setup.parameters.parameters.items()
        if key not in _OF_A_FLIGHT and value not in (None, "None")
    }
    parameters |= {"seed": str(scenario.seed), "object_type": f"ObjectType.{scenario.object_type}"}
    if scenario.environment != UNKNOWN:
        if scenario.environment != "city":
            parameters.pop("regenerate_city", None)  # the key means a city, whatever its value
        parameters[f"regenerate_{scenario.environment}"] = "True"
    # This value alone turns on the rules of FS-2, and the published flights of FS-2 lack it.
    if is_fs_2:
        parameters["difficulty"] = "FS2"
    elif parameters.get("difficulty", "").endswith("FS2"):
        del parameters["difficulty"]
    return parameters


def _plain_text(key: str, value: object) -> str:
    if key in _TRIPLES:
        with suppress(InputError):
            return str(parse_triple(value))
    scalar = _NUMPY_SCALAR.fullmatch(str(value))
    return scalar[1] or scalar[2] or "" if scalar else str(value)
