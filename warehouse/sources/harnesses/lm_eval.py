"""lm-evaluation-harness: `results_TIME.json`, and a `samples_TASK_TIME.jsonl` for each task.

A scorer is a metric with a filter, and has the harness's name for it: `exact_match,strict-match`.
"""

import glob
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from warehouse.errors import InputError
from warehouse.files.decoding import excerpt
from warehouse.sources.harnesses.files import has_keys, read_json, read_json_lines
from warehouse.sources.harnesses.protocol import HarnessRow, HarnessRun

Results = dict[str, Any]

_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d[-:_]\d\d[-:_]\d\d(\.\d+)?(?=\.json)")
# These arguments of a model name it, or say how to reach it. They are no settings.
_NO_SETTINGS = {
    *("pretrained", "model", "path", "engine", "base_url", "batch_size", "max_batch_size"),
    *("num_concurrent", "max_retries", "timeout", "device", "parallelize", "trust_remote_code"),
    *("tensor_parallel_size", "data_parallel_size", "gpu_memory_utilization"),
}


class LmEvalSample(NamedTuple):
    lines: list[int]
    target: str
    answers: dict[str, str]  # by filter, if the model wrote one
    scores: dict[str, float]  # by scorer


def locate(path: Path) -> Path | None:
    if path.name.startswith("samples_") and has_keys(path, "doc_id") and _time(path):
        beside = sorted(path.parent.glob(f"*_{_time(path)}.json"))
        return beside[0] if beside else path.with_name(f"results_{_time(path)}.json")
    is_results = has_keys(path, "results") and (
        has_keys(path, "alias") or has_keys(path, "versions", "n-shot")
    )
    return path if is_results and (_time(path) or path.name.startswith("results")) else None


def companions(path: Path) -> list[Path]:
    return sorted(path.parent.glob(f"samples_*_{glob.escape(_time(path)) or '*'}.jsonl*"))


def _time(path: Path) -> str:
    return found[0] if (found := _TIME.search(path.name)) else ""


def read(path: Path) -> Iterator[HarnessRun | InputError]:
    results = read_json(path, Results)
    files = defaultdict(list)
    for file in companions(path):
        files[file.name.removeprefix("samples_").rpartition(f"_{_time(file)}")[0]].append(file)
    for suite, tasks in _suites(results).items():
        try:
            if missing := [task for task in tasks if len(files[task]) != 1]:
                needed = f"samples_{missing[0]}_{_time(path) or 'TIME'}.jsonl"
                needed += f" and {len(missing) - 1} more" * bool(missing[1:])
                raise InputError(f"it needs {needed}, which the option --log_samples writes")
            yield _run(results, suite, {task: files[task][0] for task in tasks})
        except InputError as error:
            yield InputError(f"{error.cause}. So {suite} has no rate", error.file)


def _suites(results: Results) -> dict[str, list[str]]:
    """Give each task to the outermost group that has a figure, or else to the nearest group."""
    groups = {name: its for name, its in (results.get("group_subtasks") or {}).items() if its}
    parents = {task: name for name, its in groups.items() for task in its if task != name}
    suites = defaultdict(list)
    for task in (name for name in results["results"] if name not in parents.values()):
        above = [task]
        while (parent := parents.get(above[-1])) and parent not in above:
            above.append(parent)
        with_figures = [name for name in above[1:] if _figures(results, name)]
        suites[with_figures[-1] if with_figures else above[:2][-1]].append(task)
    return suites


def _figures(results: Results, name: str) -> dict[str, float]:
    """Return a task's or a group's figures by scorer, in the order in which they are stated."""
    figures = (results["results"].get(name) or {}).items()
    return {
        key: value
        for key, value in figures
        if "," in key and "_stderr," not in key and isinstance(value, int | float)
    }


def _scorers(results: Results, task: str) -> list[str]:
    """Return the scorers whose figure is a mean of the samples, and in which more is better."""
    listed = (results.get("configs") or {}).get(task, {}).get("metric_list") or []
    others = {
        each.get("metric") for each in listed if each.get("aggregation") not in (None, "mean")
    }
    is_better = (results.get("higher_is_better") or {}).get(task) or {}
    others |= {"perplexity", *(metric for metric, its in is_better.items() if its is False)}
    return [name for name in _figures(results, task) if name.partition(",")[0] not in others]


def _run(results: Results, suite: str, files: dict[str, Path]) -> HarnessRun:
    """Each task is judged by the first scorer that its suite has a figure for."""
    figures, by_task = _figures(results, suite), {}
    stated, is_unfinished = None, False
    for task, file in files.items():
        samples = _samples(file, _scorers(results, task))
        usable = list(dict.fromkeys(name for each in samples.values() for name in each.scores))
        if not usable:
            raise InputError(f"no metric of {task} is a mean of its samples' scores", file.name)
        scorer = next((name for name in figures if name in usable), usable[0])
        stated = figures.get(scorer) if stated is None else stated
        by_task[task] = [
            _row(task, name, each, [scorer, *usable], file, _time(file) or results.get("date"))
            for name, each in samples.items()
        ]
        planned = (results.get("n-samples") or {}).get(task, {}).get("effective") or 0
        is_unfinished |= len(samples) < planned or len({len(s.lines) for s in samples.values()}) > 1
    if len(files) > 1 and _is_unweighted(list(by_task.values()), stated):
        for task, rows in by_task.items():
            for row in rows:
                row.environment = task
    versions = results.get("versions") or {}
    version = versions.get(suite) if versions.get(suite) not in (None, "N/A") else None
    of_tasks = sorted({str(versions[task]) for task in files if versions.get(task) is not None})
    return HarnessRun(
        results.get("model_name") or results.get("config", {}).get("model") or "unknown",
        suite,
        [row for rows in by_task.values() for row in rows],
        version=str(version) if version is not None else "+".join(of_tasks) or None,
        settings=_settings(results, list(files)),
        stated_rate=stated,
        is_unfinished=is_unfinished,
        is_unique=all(map(_time, files.values())),
        guessed=("model",),  # it is often a checkpoint's path, or else is made up
    )


def _samples(file: Path, scorers: Sequence[str]) -> dict[str, LmEvalSample]:
    """Join the lines of each document, of which there is one for each filter."""
    parts = [name.partition(",")[::2] for name in scorers]
    filters = list(dict.fromkeys(name for _, name in parts)) or ["none"]
    samples: dict[str, LmEvalSample] = {}
    for line, logged in read_json_lines(file, dict[str, Any]):
        name = str(logged["doc_id"])
        sample = samples.setdefault(name, LmEvalSample([], excerpt(logged.get("target")), {}, {}))
        # Older releases do not name a line's filter, but write the filters in their order.
        own = logged.get("filter") or filters[len(sample.lines) % len(filters)]
        sample.lines.append(line)
        if isinstance(answer := (logged.get("filtered_resps") or [None])[0], str):
            sample.answers[own] = excerpt(answer)
        for metric in (metric for metric, wanted in parts if wanted == own):
            if isinstance(logged.get(metric), int | float):
                sample.scores[f"{metric},{own}"] = float(logged[metric])
    return samples


def _row(
    task: str, name: str, sample: LmEvalSample, scorers: Sequence[str], file: Path, date: object
) -> HarnessRow:
    """The first of the `scorers` decides."""
    scorer, score = scorers[0], sample.scores.get(scorers[0])
    row = HarnessRow(f"{task}/{name}", score, file=file.name, line=sample.lines[0])
    row.scores = {each: sample.scores.get(each) for each in scorers}
    row.parameters = {"subtask": task, "date": date}
    if score is None:
        row.reason = f"It was not scored by {scorer}."
    elif score != 1:
        answer = sample.answers.get(scorer.partition(",")[2])
        row.reason = f"The scorer {scorer} gave {score:g}. The target is {sample.target}"
        row.reason += f", and the answer {answer}." if answer else "."
    return row


def _is_unweighted(tasks: Sequence[Sequence[HarnessRow]], stated: float | None) -> bool:
    """Whether a group's subtasks weigh equally. Only its figure tells how it was weighted."""
    if stated is None:
        return True
    scores = [[row.score or 0 for row in rows] for rows in tasks]
    pooled = fmean(score for each in scores for score in each)
    return not math.isclose(pooled, stated) and math.isclose(fmean(map(fmean, scores)), stated)


def _settings(results: Results, tasks: Sequence[str]) -> dict[str, Any]:
    config = results.get("config") or {}
    arguments = config.get("model_args") or {}
    if isinstance(arguments, str):
        arguments = dict(each.strip().partition("=")[::2] for each in arguments.split(","))
    shots = sorted({(results.get("n-shot") or {}).get(task) or 0 for task in tasks})
    return {
        **{name: value for name, value in arguments.items() if name not in _NO_SETTINGS},
        "num_fewshot": "+".join(map(str, shots)),
        "gen_kwargs": config.get("gen_kwargs"),
        "system_instruction": results.get("system_instruction"),
        "chat_template": True if results.get("chat_template") else None,
        "fewshot_as_multiturn": results.get("fewshot_as_multiturn") or None,
    }
