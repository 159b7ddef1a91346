"""A log's samples as entries: what ingest compares, and the rows that it stores."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from warehouse.files.decoding import excerpt
from warehouse.files.digest import digest
from warehouse.sources.inspect.files import text_of
from warehouse.sources.inspect.records import EvalSpec, SampleRecord, named_values, score_of
from warehouse.sources.protocol import Entry, EntryProblem, Item, RowSpool, encode_json, encode_rows

# A summary leaves longer metadata out, so the same is done for a whole sample.
_MOST_PARAMETER_BYTES = 1024
_LEFT_OUT_OF_SUMMARY = "Key removed from summary (> 1k)"


def sample_item(
    name: str,
    epoch: int,
    uuid: str | None,
    content: int,
    has_error: bool,
    values: Sequence[str] | None,
    status: str,
    created_at: datetime,
) -> Item:
    """Return the item of a sample. `values` are those of its scorers, as JSON.

    A sample that gained a scorer, or whose log has ended, is a fuller version of itself. That of a
    retry is a later revision.
    """
    key, values = digest(name, epoch), values or ()
    return Item(
        key,
        digest(key, uuid),
        facts=(uuid, *values),
        extent=(len(values), status != "started", status == "success"),
        is_finished=bool(values) and not has_error,
        is_scored=True,
        content=content,
        revision=int(created_at.replace(tzinfo=UTC).timestamp() * 1000),
    )


class SampleEntries:
    """Makes the entries of one log's samples. `scorer` is the one that decides success."""

    def __init__(self, spec: EvalSpec, status: str, scorer: str | None, spool: RowSpool) -> None:
        self._status, self._created_at = status, spec.created_at
        self._scorer, self._spool = scorer, spool
        row = {
            "eval_task_id": spec.task_id,
            "task": spec.task,
            "task_version": str(spec.task_version),
            "task_arguments": spec.task_args,
            "model": spec.model,
            "solver": spec.solver,
            "status": status,
            "created_at": self._created_at,
            "scorer": scorer,
        }
        self._log_id = digest(encode_json(row))
        spool.share("inspect_logs", self._log_id, encode_json({"log_id": self._log_id, **row}))

    def entry(self, sample: SampleRecord, position: int) -> Entry:
        named = list(named_values(sample))
        scores: dict[str, list[Any]] = {
            "position": list(range(len(named))),
            "scorer": [name for name, _, _ in named],
            "value": [encode_json(value).decode() for _, value, _ in named],
            "score": [score_of(value) for _, value, _ in named],
        }
        usages = list((sample.model_usage or {}).values())
        row: dict[str, Any] = {
            "log_id": self._log_id,
            "name": str(sample.id),
            "epoch": sample.epoch,
            "uuid": sample.uuid,
            "error": text_of(sample.error) if sample.error else None,
            "total_time_s": sample.total_time,
            "working_time_s": sample.working_time,
        }
        for tokens in ("input_tokens", "output_tokens", "total_tokens"):
            row[tokens] = sum(getattr(each, tokens) or 0 for each in usages) if usages else None
        row["parameters"] = {
            key: value
            for key, value in (sample.metadata or {}).items()
            if value != _LEFT_OUT_OF_SUMMARY and len(encode_json(value)) <= _MOST_PARAMETER_BYTES
        }
        # Texts are left out of the digest, because the two forms of a log shorten them differently.
        content = digest(encode_json([row, scores]))
        row |= {"content_digest": content, "input": sample.input, "target": sample.target}
        scores["answer"] = [text_of(answer) or None for _, _, answer in named]
        rows = encode_rows(
            inspect_samples=[row],
            inspect_scores=[
                {column: values[index] for column, values in scores.items()}
                for index in range(len(named))
            ],
            inspect_entries=[{"position": position, "log_id": self._log_id}],
        )
        item = sample_item(
            row["name"],
            sample.epoch,
            sample.uuid,
            content,
            bool(sample.error),
            scores["value"],
            self._status,
            self._created_at,
        )
        where = f"sample {excerpt(sample.id)}, epoch {sample.epoch}"
        problems = tuple(
            EntryProblem("", f"{where}: {name} gave {excerpt(value)}, which is not a score", True)
            for name, value, _ in named
            if name == self._scorer and isinstance(value, str) and score_of(value) is None
        )
        return Entry(item, self._spool.keep(rows), problems=problems)
