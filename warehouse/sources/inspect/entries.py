"""A log's samples as entries: what ingest compares, and the rows that it stores."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from warehouse.files.decoding import excerpt
from warehouse.files.digest import digest
from warehouse.sources.inspect.questions import choices_text, parameters_of, text_of
from warehouse.sources.inspect.records import SampleRecord, named_values, score_of
from warehouse.sources.inspect.usage import usage_columns
from warehouse.sources.protocol import Entry, EntryProblem, Item, RowSpool, encode_json, encode_rows

_MICROSECOND = timedelta(microseconds=1)


class LogRevision(NamedTuple):
    """Orders the logs that share a task id: a retry, then a new scoring, then later edits."""

    created_at: datetime
    scored_at: datetime | None
    edits: int

    @property
    def number(self) -> int:
        times = (self.created_at, self.scored_at or datetime.min)
        created, scored = ((time - datetime.min) // _MICROSECOND for time in times)
        return created << 128 | scored << 64 | self.edits


def sample_item(
    name: str,
    epoch: int,
    uuid: str | None,
    content: int,
    values: Sequence[str] | None,
    status: str,
    revision: int,
) -> Item:
    """Return the item of a sample. `values` are those of its scorers, as JSON.

    A sample that gained a scorer, or whose log has ended, is a fuller version of itself.
    """
    key, values = digest(name, epoch), values or ()
    return Item(
        key,
        digest(key, uuid),
        facts=(uuid, *values),
        extent=(len(values), status != "started", status == "success"),
        is_finished=bool(values),
        is_scored=True,
        content=content,
        revision=revision,
    )


class SampleEntries:
    """Makes the entries of one log's samples."""

    def __init__(
        self,
        log_row: dict[str, Any],
        zeroed_scorers: Collection[str],
        shared_questions: Collection[int],
        written_keys: Collection[str],
        graders: Collection[str],
        spool: RowSpool,
    ) -> None:
        """`log_row` is the log's row of `inspect_logs`, without its id."""
        self._status, self._scorer = log_row["status"], log_row["scorer"]
        self._has_rule = bool(log_row["success_rule"])
        self._revision = LogRevision(*(log_row[name] for name in LogRevision._fields)).number
        self._zeroed, self._shared, self._spool = zeroed_scorers, shared_questions, spool
        self._written_keys, self._graders = written_keys, graders
        self._log_id = digest(encode_json(log_row))
        spool.share("inspect_logs", self._log_id, encode_json({"log_id": self._log_id, **log_row}))

    def entry(
        self, sample: SampleRecord, place: dict[str, int | None], verdict: bool | None
    ) -> Entry:
        """`place` has the columns of `inspect_entries` that say where it stands in its log."""
        scores, answers, problems = list[dict[str, Any]](), [], []
        for name, value, answer in named_values(sample):
            score = score_of(value)
            if score is None and isinstance(value, str):
                score = 0.0 if name in self._zeroed else None
                problems += self._problems(sample, name, value)
            text = encode_json(value).decode()
            scores.append({"position": len(scores), "scorer": name, "value": text, "score": score})
            answers.append(answer)
        row = self._row(sample, verdict)
        # Texts are left out of the digest, since the two forms of a log shorten them differently.
        content = digest(encode_json([row, scores]))
        row |= {"content_digest": content, "input": sample.input, "target": sample.target}
        row["choices"] = choices_text(sample)
        for each, answer in zip(scores, answers, strict=True):
            each["answer"] = text_of(answer) or None
            logged = (sample.scores or {}).get(each["scorer"])
            each["explanation"] = (logged and text_of(logged.explanation)) or None
        rows = encode_rows(
            inspect_samples=[row],
            inspect_scores=scores,
            inspect_entries=[{**place, "log_id": self._log_id}],
        )
        values = [each["value"] for each in scores]
        item = sample_item(
            row["name"], sample.epoch, sample.uuid, content, values, self._status, self._revision
        )
        return Entry(item, self._spool.keep(rows), problems=tuple(problems))

    def _row(self, sample: SampleRecord, verdict: bool | None) -> dict[str, Any]:
        """Return a sample's row, less its texts. A column that is left out is NULL."""
        row: dict[str, Any] = {
            "log_id": self._log_id,
            "name": str(sample.id),
            "epoch": sample.epoch,
            "uuid": sample.uuid,
            "total_time_s": sample.total_time,
            "working_time_s": sample.working_time,
            "parameters": parameters_of(sample),
            "question_digest": sample.question_digest,
        }
        if sample.error:
            row["error"] = text_of(sample.error)
        if sample.invalidation is not None:
            given = sample.invalidation if isinstance(sample.invalidation, dict) else {}
            row["invalidation"] = text_of(given.get("reason"))
        if verdict is not None:
            row["verdict"] = verdict
        if sample.media_form:
            row |= {"media_form": sample.media_form, "media_digest": sample.media_digest}
        if sample.question_digest in self._shared:
            given = {k: v for k, v in row["parameters"].items() if k not in self._written_keys}
            row["detail_digest"] = digest(encode_json(sorted(given.items())))
        return row | usage_columns(sample, self._graders)

    def _problems(self, sample: SampleRecord, scorer: str, value: str) -> list[EntryProblem]:
        """Return the problem that a scorer gave text which is no score, if that scorer decides."""
        if scorer != self._scorer or self._has_rule:
            return []
        where = f"sample {excerpt(sample.id)}, epoch {sample.epoch}"
        cause = f"{where}: {scorer} gave {excerpt(value)}, which is not a score"
        return [EntryProblem("", cause, is_error=scorer not in self._zeroed)]
