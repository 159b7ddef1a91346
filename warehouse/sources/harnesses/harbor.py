"""Harbor, which runs Terminal-Bench: a job's folder, with a `result.json` for each trial."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from msgspec import Struct, field
from msgspec.structs import astuple

from warehouse.errors import InputError
from warehouse.sources.harnesses.files import has_keys, read_json
from warehouse.sources.harnesses.protocol import HarnessRow, HarnessRun

_RESULT = "result.json"


class HarborModel(Struct, gc=False):
    name: str | None = None
    provider: str | None = None


class HarborAgent(Struct, gc=False):
    """Both `agent_info` and `config.agent`."""

    name: str | None = None
    version: str | None = None
    model_info: HarborModel | None = None
    model_name: str | None = None
    kwargs: dict[str, Any] | None = None
    env: dict[str, Any] | None = None
    override_timeout_sec: float | None = None


class HarborConfig(Struct, gc=False):
    agent: HarborAgent = field(default_factory=HarborAgent)
    timeout_multiplier: float | None = None
    agent_timeout_multiplier: float | None = None

    def settings(self) -> dict[str, Any]:
        """Of the environment only numbers are taken, since any other value may be a credential."""
        arguments, variables = (self.agent.kwargs or {}).items(), (self.agent.env or {}).items()
        return {
            **{name: value for name, value in arguments if name not in ("api_base", "base_url")},
            **{name: value for name, value in variables if str(value).isdigit()},
            "timeout_sec": self.agent.override_timeout_sec,
            "timeout_multiplier": self.timeout_multiplier,
            "agent_timeout_multiplier": self.agent_timeout_multiplier,
        }


class HarborUsage(Struct, gc=False):
    cost_usd: float | None = None
    n_input_tokens: int | None = None
    n_cache_tokens: int | None = None
    n_output_tokens: int | None = None


class HarborError(Struct, gc=False):
    exception_type: str = "an error"
    exception_message: str = ""


class HarborStep(Struct, gc=False):
    agent_result: HarborUsage | None = None
    exception_info: HarborError | None = None


class HarborTrial(HarborStep, kw_only=True, gc=False):
    task_name: str
    id: str = ""
    source: str | None = None
    config: HarborConfig = field(default_factory=HarborConfig)
    agent_info: HarborAgent = field(default_factory=HarborAgent)
    verifier_result: dict[str, Any] | None = None
    reward_valid: bool = True
    started_at: datetime | None = None
    finished_at: datetime | None = None
    step_results: list[HarborStep] | None = None

    @property
    def logged_model(self) -> str | None:
        return self.agent_info.model_info.name if self.agent_info.model_info else None

    @property
    def rewards(self) -> dict[str, float]:
        return (self.reward_valid and (self.verifier_result or {}).get("rewards")) or {}

    @property
    def key(self) -> str:
        """The name under which the job states the figure for this trial."""
        return "__".join(
            filter(None, (self.agent_info.name, self.logged_model, self.source or "adhoc"))
        )


class HarborJob(Struct):
    n_total_trials: int = 0
    stats: dict[str, Any] = {}
    trial_results: list[HarborTrial] = []


def locate(path: Path) -> Path | None:
    result = path if path.name == _RESULT else path / _RESULT
    if has_keys(result, "task_name", "agent_info") and not has_keys(result, "n_total_trials"):
        return result.parent.parent
    return result.parent if has_keys(result, "n_total_trials", "stats") else None


def companions(path: Path) -> list[str]:
    """Return the files of the job, and then those of the trials."""
    trials = sorted(f"{each.path}/{_RESULT}" for each in os.scandir(path) if each.is_dir())
    return [f"{path}/{_RESULT}", f"{path}/config.json", *trials]


def read(path: Path) -> Iterator[HarnessRun | InputError]:
    job_file, config_file, *files = companions(path)
    job, is_whole = HarborJob(), True
    datasets: list[dict[str, Any]] = []
    trials: list[tuple[HarborTrial, str]] = []  # each with its file
    for file in filter(os.path.isfile, (job_file, config_file, *files)):
        try:
            if file == job_file:
                job = read_json(file, HarborJob)
            elif file == config_file:
                datasets = read_json(file, dict[str, Any]).get("datasets") or []
            else:
                trials.append((read_json(file, HarborTrial), file[len(str(path)) + 1 :]))
        except InputError as error:
            is_whole &= file == config_file
            yield InputError(f"{error.cause}. It is left out", error.file)
    trials = trials or [(trial, _RESULT) for trial in job.trial_results]
    if not trials and job.stats.get("evals"):
        raise InputError(f"has only the job's totals. A rate needs each TASK__SUFFIX/{_RESULT}")
    trials.sort(
        key=lambda each: each[0].finished_at.timestamp() if each[0].finished_at else math.inf
    )
    groups, logged = defaultdict(list), {trial.logged_model for trial, _ in trials}
    for trial, file in trials:
        config, agent = trial.config, trial.agent_info.name
        model = trial.logged_model or config.agent.model_name or agent or "unknown"
        if (short := model.partition("/")[2]) in logged and not trial.logged_model:
            model = short  # Harbor logs the name without its provider
        groups[model, agent, trial.source, repr(config.settings())].append((trial, file))
    sizes = Counter(trial.key for trial, _ in trials)
    for (model, agent, suite, _), its in groups.items():
        first = its[0][0]
        run = HarnessRun(model, suite or "adhoc", [], agent, _version(suite, datasets))
        run.guessed, run.is_unique = () if suite else ("suite",), bool(first.id)
        run.is_unfinished = not is_whole or len(trials) < job.n_total_trials
        infos = [trial.agent_info for trial, _ in its]
        run.settings = first.config.settings() | {
            "agent_version": _joined(info.version for info in infos),
            "provider": _joined(info.model_info.provider for info in infos if info.model_info),
        }
        figures = job.stats.get("evals", {}).get(first.key, {}).get("metrics") or []
        _add_rows(run, its, figures if sizes[first.key] == len(its) else [])
        yield run


def _joined(values: Iterable[str | None]) -> str:
    """Harbor gives one figure for a job in which these vary, so they do not split a run."""
    return "+".join(sorted({value for value in values if value} - {"unknown"}))


def _version(suite: str | None, datasets: Sequence[dict[str, Any]]) -> str | None:
    for dataset in datasets:
        if dataset.get("name") == suite and (
            version := dataset.get("version") or dataset.get("ref")
        ):
            return None if version == "latest" else str(version).removeprefix("sha256:")[:12]
    return None


def _add_rows(
    run: HarnessRun, trials: Sequence[tuple[HarborTrial, str]], figures: Sequence[Any]
) -> None:
    names = sorted({name for trial, _ in trials for name in trial.rewards})
    scorer = "reward" if "reward" in names or not names else names[0]
    stated = (figure.get(scorer if names[1:] else "mean") for figure in figures)
    run.stated_rate = next((its for its in stated if isinstance(its, int | float)), None)
    run.rows = [_row(trial, file, scorer, names) for trial, file in trials]


def _row(trial: HarborTrial, file: str, scorer: str, scorers: Sequence[str]) -> HarnessRow:
    """A missing reward counts as 0. Newer releases leave out a trial whose reward is invalid."""
    steps, task, rewards = [trial, *(trial.step_results or ())], trial.task_name, trial.rewards
    if task.partition("/")[0] in ("terminal-bench", (trial.source or "").partition("/")[0]):
        task = task.partition("/")[2] or task  # only newer releases put the publisher in front
    row = HarnessRow(task, rewards.get(scorer, 0) if trial.reward_valid else None, file=file)
    if scorers[1:] and trial.reward_valid:
        row.scores = {name: rewards.get(name, 0) for name in scorers}
    error = next((step.exception_info for step in steps if step.exception_info), None)
    row.parameters = {"id": trial.id, "exception": error.exception_type if error else "none"}
    if row.score != 1:
        row.reason = f"The verifier gave {row.score:g}." if rewards else "It has no valid reward."
        if error:
            message = error.exception_message.strip().partition("\n")[0][:200].rstrip(".")
            row.reason += f" It ended with {error.exception_type}{f': {message}' * bool(message)}."
    usages = [step.agent_result for step in steps if step.agent_result]
    usage = trial.agent_result or HarborUsage(*map(_sum, zip(*map(astuple, usages), strict=True)))
    row.cost, row.input_tokens, row.cached_tokens, row.output_tokens = astuple(usage)
    if trial.started_at and trial.finished_at:
        row.seconds = trial.finished_at.timestamp() - trial.started_at.timestamp()
    return row


def _sum(values: Sequence[Any]) -> Any:
    known = [value for value in values if value is not None]
    return sum(known) if known else None
