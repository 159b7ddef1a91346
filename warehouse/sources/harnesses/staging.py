"""From a harness's runs to a Parquet file of the rows to store, as for any table."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import duckdb
import msgspec

from warehouse.errors import InputError
from warehouse.files.decoding import clean
from warehouse.files.names import split_ending
from warehouse.files.scratch import Scratch, cause_of, text_sql
from warehouse.files.secret_names import is_secret_name
from warehouse.files.tables.cells import check_length
from warehouse.output.notes import listed
from warehouse.sources.harnesses.protocol import HarnessRun
from warehouse.sources.harnesses.registry import errors_of, harnesses
from warehouse.sources.protocol import (
    STATED_COLUMNS,
    FileContents,
    FileRequest,
    FileRun,
    StagedRows,
    encode_json,
    encode_lines,
    with_columns,
)
from warehouse.sources.success_rule import success_condition
from warehouse.sources.table.amounts import amount_sql
from warehouse.sources.table.cells import TOLERANCE
from warehouse.sources.table.runs import shortened

_AMOUNTS = ("cost", "input_tokens", "cached_tokens", "output_tokens", "seconds")
_COLUMNS = {
    **dict.fromkeys(("task", "reason", "file", "environment"), "varchar"),
    **dict.fromkeys(("line", "repeat"), "integer"),
    **dict.fromkeys(("score", *_AMOUNTS), "double"),
    **dict.fromkeys(("scores", "parameters"), "json"),
}
_SCORE = f"if(abs(score - 1) <= {TOLERANCE}, 1, score)"
_UNFINISHED = (
    "The job is still running, was stopped, or lacks some of its files. Its trials count as far as "
    "it goes, and are flagged as unfinished."
)


def read_harness(name: str, request: FileRequest, scratch: Scratch, target: str) -> FileContents:
    """Write the rows of a harness's results to the file `target`, and return their runs."""
    contents, runs = FileContents({}), []
    with errors_of(name):
        for found in harnesses()[name].read(Path(request.path)):
            if isinstance(found, InputError):
                contents.problems.append(f"{_relative(found, request.path)}.")
            elif found.rows:
                runs.append(found)
    if not runs:
        return contents
    check_length(sum(len(run.rows) for run in runs), "trial")
    if scorer := request.settings.get("scorer"):
        _judge_by(scorer, runs, request, contents.notes)
    with errors_of(name):
        try:
            has_rule = _stage(scratch, runs, request, target, contents.notes)
        except duckdb.Error as error:
            raise InputError(f"the rows of {name} cannot be stored: {cause_of(error)}") from None
        stem = request.name if os.path.isdir(request.path) else split_ending(request.name)[0]
        contents.runs = dict(_file_runs(runs, stem, target, has_rule=has_rule))
    contents.notes += [_UNFINISHED] * any(run.is_unfinished for run in runs)
    return contents


def _relative(error: InputError, path: str) -> str:
    """Return an error's text, with the path of its file relative to the results' folder."""
    if error.file in ("", path):
        return clean(error.cause)
    folder = path if os.path.isdir(path) else os.path.dirname(path)
    return clean(f"{os.path.relpath(os.path.join(folder, error.file), folder)}: {error.cause}")


def _judge_by(scorer: str, runs: list[HarnessRun], request: FileRequest, notes: list[str]) -> None:
    """Give the rows the score of a scorer. The macro score_by does the same for a question."""
    known, is_used = dict[str, None](), False
    for run in runs:
        names = dict.fromkeys(name for row in run.rows for name in row.scores or ())
        known |= names
        if name := next((n for n in names if scorer in (n, *n.split(","))), None):
            is_used = True
            for row in run.rows:
                if (score := (row.scores or {}).get(name)) != row.score:
                    row.score, row.reason, run.stated_rate = score, None, None
    if not is_used:
        cause = f"has no scorer {scorer!r}. Its scorers are: {listed(known, 20) or 'none'}"
        if request.was_named:
            raise InputError(cause)
        notes.append(f"It {cause}. So its own score decides success.")


def _stage(
    scratch: Scratch,
    runs: Sequence[HarnessRun],
    request: FileRequest,
    target: str,
    notes: list[str],
) -> bool:
    """Return whether --success-when decides success."""
    lines, staged = (os.path.join(scratch.folder, name) for name in ("rows", "staged"))
    with open(lines, "wb") as file:
        for number, run in enumerate(runs):
            labels = {"run_number": number, "suite": run.suite}
            file.write(with_columns(encode_lines(run.rows), encode_json(labels)[1:-1]))
    types = _COLUMNS | {"run_number": "bigint", "suite": "varchar"}
    amounts = (
        f"{amount_sql(name.replace('cached', 'input'), name)} as {name}" for name in _AMOUNTS
    )
    scratch.fetch(
        f"create or replace view trial_rows as select * replace ({_SCORE} as score, "
        f"coalesce(parameters, '{{}}') as parameters, {', '.join(amounts)}) "
        f"from read_ndjson({text_sql(lines)}, columns = {types}, compression = 'uncompressed')"
    )
    rule = None
    try:
        if text := request.settings.get("success_when"):
            rule = success_condition(scratch.database, text, "trial_rows")
    except InputError as error:
        if request.was_named:
            raise
        notes.append(f"{error}. So its own score decides success.")
    scratch.fetch(
        "copy (select *, row_number() over () as position, true as has_task_name, "
        "false as is_unfinished, false as is_ablation, false as is_synthetic, "
        f"case when score is not null then {rule or 'score = 1'} end as success, "
        f"{not rule} and score is not null as is_judged_by_score "
        f"from trial_rows) to {text_sql(staged)} (format parquet)"
    )
    shutil.move(staged, target)
    return bool(rule)


def _file_runs(
    runs: Sequence[HarnessRun], stem: str, target: str, *, has_rule: bool
) -> Iterator[tuple[str, FileRun]]:
    """Yield each run with its part, which identifies it when the file is read again.

    The part has the model, the agent and the suite. The run's name has only those of them in which
    the runs of this file differ.
    """
    tags = [_tags(run.settings) for run in runs]
    varying = sorted({key for its in tags for key in its if len({t.get(key) for t in tags}) > 1})
    words = [(run.model, run.agent, run.suite, run.version) for run in runs]
    telling = [len(set(column)) > 1 for column in zip(*words, strict=True)]
    parts: set[str] = set()
    for number, (run, labels, its) in enumerate(zip(runs, words, tags, strict=True)):
        settings = [
            f"{key}={its[key]}" for key in varying if key in its and words.count(labels) > 1
        ]
        family = clean("/".join(filter(None, labels[:3])))  # a partial copy may lack the version
        part = "/".join([family, *settings])
        while part in parts:
            part += "'"
        parts.add(part)
        stated = (run.model, run.agent, run.version, False, False)
        rows = StagedRows(target, number, len(run.rows), family, is_from_harness=True)
        rows.tags = its
        rows.stated = dict(zip(STATED_COLUMNS, stated, strict=True))
        rows.stated_rate = None if has_rule else run.stated_rate
        rows.is_unfinished, rows.is_unique = run.is_unfinished, run.is_unique
        shown = (word for word, tells in zip(labels[:3], telling, strict=False) if word and tells)
        names = zip(("model", "agent", "suite", "benchmark_version"), labels, strict=True)
        yield (
            part,
            FileRun(
                rows=rows,
                preferred_name=clean("/".join([run.name or stem, *shown, *settings])),
                stated_labels=tuple(key for key, its in names if its and key not in run.guessed),
            ),
        )


def _tags(settings: Mapping[str, Any]) -> dict[str, str | None]:
    """Return the settings as texts. Credentials are no settings."""
    encode = msgspec.json.Encoder(order="sorted").encode
    return {
        name: shortened(value if isinstance(value, str) else encode(value).decode())
        for name, value in sorted(settings.items())
        if value not in (None, "", {}, []) and not is_secret_name(name)
    }
