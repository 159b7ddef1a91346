"""The fields of an Inspect log that are stored, and what a score's value means."""

import math
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any

from msgspec import Meta, Struct

_Count = Annotated[int, Meta(ge=0, lt=1 << 31)]
_GRADES = {"C": 1.0, "I": 0.0, "P": 0.5, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}


class Headline(Struct):
    """Names the figure that a log leads with. A field that is None fits any."""

    scorer: str | None = None
    score: str | None = None
    metric: str | None = None
    reducer: str | None = None


class ScorerSpec(Struct):
    name: str
    score_name: str | None = None
    options: dict[str, Any] | None = None
    metrics: Any = None


class DatasetSpec(Struct):
    samples: _Count | None = None
    sample_ids: list[Any] | None = None
    shuffled: bool | None = None


class EvalSpec(Struct):
    """The object `eval` of a log's header."""

    task: str
    task_id: str
    model: str
    created: str
    task_version: int | float | str = 0
    task_file: str | None = None
    task_args: dict[str, Any] = {}
    solver: str | None = None
    solver_args: dict[str, Any] | None = None
    dataset: DatasetSpec | None = None
    model_generate_config: dict[str, Any] | None = None
    model_args: dict[str, Any] | None = None
    model_roles: dict[str, Any] | None = None
    config: dict[str, Any] | None = None
    scorers: list[ScorerSpec] | None = None
    metrics: Any = None
    headline_metric: Headline | None = None
    tags: list[str] | None = None
    metadata: dict[str, Any] | None = None
    shards: Any = None

    @property
    def created_at(self) -> datetime:
        """The log's start in UTC. Raises ValueError if `created` is not a time."""
        return utc_time(self.created)


class PlanStep(Struct):
    solver: str
    params: dict[str, Any] | None = None
    params_passed: dict[str, Any] | None = None


class EvalPlan(Struct):
    steps: list[PlanStep] = []
    config: dict[str, Any] | None = None


class LoggedMetric(Struct):
    name: str = ""
    value: Any = None
    params: dict[str, Any] | None = None
    options: dict[str, Any] | None = None  # what older logs call `params`


class LoggedResult(Struct):
    """Inspect's figures for one scorer, or for one member of its values, under one reducer."""

    name: str
    scorer: str | None = None
    reducer: str | None = None
    metrics: dict[str, LoggedMetric] = {}


class EvalResults(Struct):
    scores: list[LoggedResult] = []
    headline: Headline | None = None


class LogHeader(Struct):
    """A log's header, less its `eval`. That of a log which is still being written has no status.

    `tags` and `metadata` include later edits, which those of `eval` do not.
    """

    status: str = "started"
    plan: EvalPlan | None = None
    results: EvalResults | None = None
    invalidated: bool | None = None
    log_updates: list[Any] | None = None
    tags: list[str] | None = None
    metadata: dict[str, Any] | None = None


class SampleScore(Struct, gc=False):
    value: Any = None
    answer: Any = None
    explanation: Any = None
    history: Sequence[Any] | None = None  # its edits, which a summary leaves out


class TokenUsage(Struct, gc=False):
    input_tokens: _Count | None = None
    output_tokens: _Count | None = None
    total_tokens: _Count | None = None
    input_tokens_cache_read: _Count | None = None
    input_tokens_cache_write: _Count | None = None
    reasoning_tokens: _Count | None = None
    total_cost: float | None = None


class SampleRecord(Struct, gc=False):
    """A sample without its transcript. Only older summaries have no `metadata` at all."""

    id: int | str
    epoch: _Count = 1
    input: Any = ""
    choices: Any = None
    target: Any = ""
    scores: dict[str, SampleScore] | None = None
    error: Any = None
    invalidation: Any = None
    metadata: dict[str, Any] | None = None
    model_usage: dict[str, TokenUsage] | None = None
    role_usage: dict[str, TokenUsage] | None = None
    total_time: float | None = None
    working_time: float | None = None
    uuid: str | None = None
    # These are not logged, but filled in as the sample is read.
    question_digest: int = 0
    media_form: str | None = None
    media_digest: int = 0
    given_keys: list[str] | None = None  # those of the metadata before any solver ran
    scored_at: datetime | None = None


def utc_time(text: str) -> datetime:
    """Return a logged time in UTC, or raise ValueError or OverflowError."""
    time = datetime.fromisoformat(text)
    return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time


def score_of(value: Any) -> float | None:
    """Return a score's value as a number, as Inspect does, or None if it is not one number."""
    if isinstance(value, str) and (value in _GRADES or value.lower() in _WORDS):
        return _GRADES.get(value, _WORDS.get(value.lower()))
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def named_values(sample: SampleRecord) -> Iterator[tuple[str, Any, Any]]:
    """Yield each scorer's name, value and answer. A value's members follow it as SCORER.KEY."""
    for name, score in (sample.scores or {}).items():
        yield name, score.value, score.answer
        if isinstance(score.value, dict | list):
            members = (
                score.value.items() if isinstance(score.value, dict) else enumerate(score.value)
            )
            yield from ((f"{name}.{key}", value, None) for key, value in members)
