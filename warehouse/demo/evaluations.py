"""Generating synthetic agent evaluations in Automata's format for the demo."""

import json
import random
from pathlib import Path
from typing import Any

_TASKS = 40
# For each run, the probability that its agent takes an expected action in a task of average
# difficulty.
_SKILL_BY_RUN = {"synthetic-baseline": 0.65, "synthetic-tuned": 0.85}
_TOOLS = ("search_code", "read_file", "edit_file", "run_tests")


def write_evaluations(folder: Path, *, seed: int = 0) -> None:
    """Write one JSON Lines file for each of two scripted agents that attempt the same tasks.

    Every payload is marked as synthetic. The same seed gives the same files.
    """
    folder.mkdir(parents=True)
    for run in _SKILL_BY_RUN:
        lines = [json.dumps(_payload(run, task, seed)) + "\n" for task in range(_TASKS)]
        (folder / f"{run}.jsonl").write_text("".join(lines), encoding="utf-8")


def _payload(run: str, task: int, seed: int) -> dict[str, Any]:
    # The task has a generator of its own, so that it is the same in both runs.
    task_rng, agent_rng = random.Random(f"{seed} {task}"), random.Random(f"{seed} {task} {run}")
    tools = _TOOLS[: task_rng.randint(2, len(_TOOLS))]
    miss_probability = (1 - _SKILL_BY_RUN[run]) * task_rng.uniform(0, 2)
    is_matched = {tool: agent_rng.random() >= miss_probability for tool in tools}
    # Half of the misses are calls of the right tool on the wrong file.
    misdirected = [tool for tool in tools if not is_matched[tool] and agent_rng.random() < 0.5]
    return {
        "match_results": {
            _call(tool, f"module_{task}.py"): str(is_matched[tool]) for tool in tools
        },
        "extra_actions": [_call(tool, "setup.py") for tool in misdirected],
        "session_id": f"{run}-{task}",
        "run_id": run,
        "task_id": f"fix-module-{task}",
        "synthetic": True,
    }


def _call(tool: str, path: str) -> str:
    action = {"type": "OpenAIFunctionCallAction", "name": tool, "arguments": {"path": path}}
    return json.dumps(action)
