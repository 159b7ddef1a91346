"""Inspect AI as a source: a run is a log with its retries, and an item is a sample in one epoch."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, ClassVar

import msgspec

from warehouse.errors import InputError
from warehouse.files.decoding import head_text
from warehouse.files.names import split_ending
from warehouse.sources.inspect.entries import LogRevision, SampleEntries, sample_item
from warehouse.sources.inspect.files import LogFile, read_eval_log, read_json_log
from warehouse.sources.inspect.headline import Judging, LogScores
from warehouse.sources.inspect.options import stated_tags
from warehouse.sources.inspect.questions import shared_questions, written_keys
from warehouse.sources.inspect.records import DatasetSpec, EvalSpec, LogHeader
from warehouse.sources.inspect.traits import INSPECT
from warehouse.sources.inspect.usage import grading_models
from warehouse.sources.inspect.verdicts import verdicts_by
from warehouse.sources.protocol import (
    Entry,
    FileContents,
    FileRequest,
    FileRun,
    Item,
    RowSpool,
    encode_json,
)

_ZIP = "PK\x03\x04"
_JSON_OBJECT = re.compile(r"[^\w\[{]*\{")
_JSON_HEADER = re.compile(r'"eval"\s*:\s*\{')
_RULE = "success_when"
_STATES = {
    "started": "is still running, or was killed",
    "cancelled": "was cancelled",
    "error": "ended with an error",
}


class InspectSource:
    name: ClassVar[str] = INSPECT.name
    noun: ClassVar[str] = INSPECT.item_noun
    run_kinds: ClassVar[tuple[str, ...]] = INSPECT.run_kinds
    item_table: ClassVar[str] = "inspect_samples"
    entry_table: ClassVar[str] = "inspect_entries"
    has_unique_keys: ClassVar[bool] = True
    has_run_folders: ClassVar[bool] = False
    is_found_under_roots: ClassVar[bool] = True
    are_parts_names: ClassVar[bool] = True

    def item_id(self, run_id: int, key: int | None) -> None:
        return None

    def stored_item(self, *columns: Any) -> Item:
        *own, created_at, scored_at, edits = columns
        return sample_item(*own, revision=LogRevision(created_at, scored_at, edits).number)  # type: ignore[misc]

    def infer_model(self, run_name: str, location: str) -> None:
        return None

    def consequence(self, entry: Entry, *, is_kept: bool) -> str:
        if is_kept:
            return "Its stored result stays."
        is_unscored = any(problem.is_error for problem in entry.problems)
        return "The sample is unscored." if is_unscored else "It counts as 0, as in Inspect."

    def has_fitting_name(self, name: str) -> bool:
        return split_ending(name)[1] in (".eval", ".json")

    def recognises(self, name: str, head: str) -> bool:
        if head.startswith(_ZIP) and "_journal/start.json" in head[:100]:
            return True
        if name.lower().endswith(".eval"):
            return True
        return bool('"task_id"' in head and _JSON_OBJECT.match(head) and _JSON_HEADER.search(head))

    def companions(self, path: str) -> Sequence[str]:
        return ()

    def read_file(self, request: FileRequest, spool: RowSpool) -> FileContents | None:
        is_json = _JSON_OBJECT.match(head_text(request.path))
        log = read_json_log(request.path) if is_json else read_eval_log(request.path)
        if (spec := log.spec) is None:
            return None
        contents, status = FileContents({}, log.problems), log.header.status
        state = _STATES.get(status, "is not whole")
        if not log.samples:
            reason = "" if status == "success" else f"{state}, and "
            contents.notes.append(f"The log {reason}holds no samples.")
            return contents
        if status != "success":
            contents.notes.append(
                f"The log {state}. Its samples count as far as it goes, and are flagged as "
                "unfinished unless a retry has them too."
            )
        if spec.shards:
            contents.notes.append("The log was merged from shards. Its samples count only here.")
        scores, keys = LogScores(log, spec), log.ordered_keys()
        judging = _judging(scores, request, contents.notes)
        verdicts = _verdicts(log, judging.scorer, request, contents.notes)
        revision, contents.bookmark = _revision(log, spec, request.bookmark)
        row = _log_row(spec, log.header) | judging._asdict() | revision._asdict()
        row |= {"scorers": scores.names, "success_rule": verdicts and request.settings[_RULE]}
        if difference := scores.other_headline(judging):
            row["other_headline"] = difference
            contents.notes.append(f"The log's headline is not the mean given here: {difference}.")
        shared = shared_questions(log.samples.values())
        written = written_keys(log.first_finished())
        graders = grading_models(spec)
        entries = SampleEntries(row, scores.zeroed_scorers(), shared, written, graders, spool)
        contents.runs[_run_name(spec)] = FileRun(
            [
                entries.entry(log.samples.pop(key), place, verdicts[n] if verdicts else None)
                for n, (key, place) in enumerate(zip(keys, _places(spec, keys), strict=True))
            ]
        )
        return contents


def _places(spec: EvalSpec, keys: Sequence[tuple[str, int]]) -> list[dict[str, int | None]]:
    """Say where each sample stands in its log, and in the dataset, whose order it is started in."""
    ids = (spec.dataset or DatasetSpec()).sample_ids or ()
    numbers, epochs = {str(id): n for n, id in enumerate(ids)}, (spec.config or {}).get("epochs")
    planned = epochs if type(epochs) is int and 0 < epochs < 1 << 31 else None
    return [
        {"position": position, "start_number": numbers.get(name), "planned_epochs": planned}
        for position, (name, _) in enumerate(keys)
    ]


def _run_name(spec: EvalSpec) -> str:
    """A retry, and a log in its other form, have the same task id, and so join the same run."""
    return "_".join(name.rpartition("/")[2] for name in (spec.task, spec.model, spec.task_id))


def _log_row(spec: EvalSpec, header: LogHeader) -> dict[str, Any]:
    dataset = spec.dataset or DatasetSpec()
    ids = dataset.sample_ids or [None]
    are_counted_up = isinstance(ids[0], int) and ids == list(range(ids[0], ids[0] + len(ids)))
    return {
        "eval_task_id": spec.task_id,
        "task": spec.task,
        "task_version": str(spec.task_version),
        "task_arguments": dict(sorted(spec.task_args.items())),
        "model": spec.model,
        "solver": spec.solver,
        "status": header.status,
        "tags": stated_tags(spec, header),
        "dataset_size": dataset.samples,
        "has_shuffled_ids": bool(dataset.shuffled) and are_counted_up,
        "is_merged": bool(spec.shards),
    }


def _revision(log: LogFile, spec: EvalSpec, bookmark: str | None) -> tuple[LogRevision, str]:
    """Return a log's revision, and a bookmark that holds it.

    A file that was changed in place never falls behind itself, even if the change undid an edit.
    """
    first = None if log.header.status in ("started", "damaged") else log.first_finished()
    edits = len(log.header.log_updates or ()) + sum(
        (sample.invalidation is not None)
        + sum(len(score.history or ()) for score in (sample.scores or {}).values())
        for sample in log.samples.values()
    )
    revision = LogRevision(spec.created_at, first.scored_at if first else None, edits)
    with suppress(msgspec.DecodeError):
        task_id, earlier = msgspec.json.decode(bookmark or "", type=tuple[str, LogRevision])
        if (task_id, earlier.created_at) == (spec.task_id, spec.created_at):
            revision = max(revision, earlier, key=lambda each: each.number)
    return revision, encode_json((spec.task_id, revision)).decode()


def _judging(scores: LogScores, request: FileRequest, notes: list[str]) -> Judging:
    """Go by the scorer that --scorer names, or else by the headline. Add notes about the choice."""
    chosen = request.settings.get("scorer")
    judging = scores.judging(chosen if chosen in scores.names else None)
    if not scores.names:
        notes.append("No sample of the log has a score, so all are unscored.")
    elif chosen and chosen not in scores.names:
        if request.was_named:
            known = ", ".join(scores.names)
            raise InputError(f"has no scorer {chosen!r}. Give --scorer one of: {known}")
        notes.append(f"There is no scorer {chosen!r}, so {judging.scorer} decides success.")
    return judging


def _verdicts(
    log: LogFile, scorer: str | None, request: FileRequest, notes: list[str]
) -> list[bool | None] | None:
    """Return the verdicts of --success-when in the order of the samples, if it fits this log."""
    if not (scorer and (rule := request.settings.get(_RULE))):
        return None
    try:
        return verdicts_by(rule, [log.samples[key] for key in log.ordered_keys()], scorer)
    except InputError as error:
        if request.was_named:
            raise
        notes.append(f"{error}. So {scorer} decides success.")
        return None
