"""The fields of an Inspect log that are stored, and what a score's value means."""

import math
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, Any

from msgspec import Meta, Struct

_Count = Annotated[int, Meta(ge=0, lt=1 << 31)]
_GRADES = {"C": 1.0, "I": 0.0, "P": 0.5, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}


class EvalConfig(Struct):
    epochs: _Count | None = None
    epochs_reducer: list[str] | None = None


class ScorerSpec(Struct):
    name: str


class EvalSpec(Struct):
    """The object `eval` of a log's header."""

    task: str
    task_id: str
    model: str
    created: str
    task_version: int | float | str = 0
    task_args: dict[str, Any] = {}
    solver: str | None = None
    scorers: list[ScorerSpec] | None = None
    config: EvalConfig | None = None

    @property
    def created_at(self) -> datetime:
        """The log's start in UTC. Raises ValueError if `created` is not a time."""
        time = datetime.fromisoformat(self.created)
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time


class LogHeader(Struct):
    """A log's header. That of a log which is still being written has no status."""

    eval: Any = None
    status: str = "started"


class SampleScore(Struct, gc=False):
    value: Any = None
    answer: Any = None


class TokenUsage(Struct, gc=False):
    input_tokens: _Count | None = None
    output_tokens: _Count | None = None
    total_tokens: _Count | None = None


class SampleRecord(Struct, gc=False):
    """A sample without its transcript. Only older summaries have no `metadata` at all."""

    id: int | str
    epoch: _Count = 1
    input: Any = ""
    target: Any = ""
    scores: dict[str, SampleScore] | None = None
    error: Any = None
    metadata: dict[str, Any] | None = None
    model_usage: dict[str, TokenUsage] | None = None
    total_time: float | None = None
    working_time: float | None = None
    uuid: str | None = None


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
