"""τ²-bench: one file of simulations, or `results.json` beside a folder with a file for each."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from warehouse.errors import InputError
from warehouse.sources.harnesses.files import has_keys, read_json
from warehouse.sources.harnesses.protocol import HarnessRow, HarnessRun
from warehouse.sources.table.cells import TOLERANCE


class Tau2Message(Struct):
    role: str = ""
    usage: dict[str, Any] | None = None


class Tau2Simulation(Struct):
    task_id: str | int
    id: str = ""
    trial: int | None = None
    end_time: str | None = None
    duration: float | None = None
    termination_reason: str | None = None
    agent_cost: float | None = None
    reward_info: dict[str, Any] | None = None
    messages: list[Tau2Message] | None = None


class Tau2Results(Struct):
    info: dict[str, Any]
    tasks: list[Any] = []
    simulations: list[Tau2Simulation] = []
    simulation_index: list[Any] | None = None


def locate(path: Path) -> Path | None:
    if has_keys(path, "info", "user_info", "agent_info"):
        return path
    if path.name == "simulations" and any(
        has_keys(file, "task_id", "termination_reason", "agent_cost") and not locate(file)
        for file in companions(path)[:1]
    ):
        return path.with_name("results.json")
    return None


def companions(path: Path) -> list[Path]:
    is_split = path.name in ("results.json", "simulations")
    return sorted(path.with_name("simulations").glob("[!.]*.json")) if is_split else []


def read(path: Path) -> Iterator[HarnessRun | InputError]:
    results = read_json(path, Tau2Results)
    rows = [_row(each, None) for each in results.simulations]
    apart = []
    for file in [] if rows else companions(path):
        try:
            apart.append((read_json(file, Tau2Simulation), f"simulations/{file.name}"))
        except InputError as error:
            yield InputError(f"{error.cause}. The simulation is left out", error.file)
    rows += (_row(*each) for each in sorted(apart, key=lambda each: each[0].end_time or ""))
    if results.simulation_index and not rows:
        raise InputError("has only an index. A rate needs the files simulations/ID.json beside it")
    info = results.info
    agent, user = info["agent_info"], info["user_info"]
    yield HarnessRun(
        agent.get("llm") or agent["implementation"],
        info["environment_info"]["domain_name"],
        rows,
        agent=agent["implementation"],
        settings={
            **(agent.get("llm_args") or {}),
            **{f"user.{name}": value for name, value in (user.get("llm_args") or {}).items()},
            "user_llm": user.get("llm"),
            "user": user.get("implementation"),
            "max_steps": info.get("max_steps"),
        },
        name=path.parent.name if path.name == "results.json" else None,
        is_unfinished=len(rows) < len(results.tasks) * (info.get("num_trials") or 1),
        is_unique=True,
    )


def _row(simulation: Tau2Simulation, file: str | None) -> HarnessRow:
    """The benchmark leaves out infrastructure errors. The amounts are the agent's alone."""
    ending, verdict = simulation.termination_reason, simulation.reward_info or {}
    score = None if ending == "infrastructure_error" else verdict.get("reward") or 0
    missed = [name for name, its in (verdict.get("reward_breakdown") or {}).items() if its != 1]
    reason = None
    if score is None or abs(score - 1) > TOLERANCE:
        note = (verdict.get("info") or {}).get("note")
        causes = [f"It failed the check of {' and '.join(missed)}" if missed else note]
        causes.append(f"The simulation ended with {ending}")
        reason = " ".join(f"{str(cause).rstrip('.')}." for cause in causes if cause)
    usages = [m.usage for m in simulation.messages or () if m.role == "assistant" and m.usage]

    def tokens(key: str) -> int | None:
        return sum(usage.get(key) or 0 for usage in usages) if usages else None

    return HarnessRow(
        str(simulation.task_id),
        score,
        reason,
        file,
        repeat=simulation.trial,
        cost=simulation.agent_cost,
        input_tokens=tokens("prompt_tokens"),
        output_tokens=tokens("completion_tokens"),
        seconds=simulation.duration,
        parameters={"id": simulation.id, "termination_reason": ending},
    )
