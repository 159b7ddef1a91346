"""A sample's tokens and cost: those of all models, and those that were not spent on grading."""

from collections.abc import Collection, Iterable
from typing import Any

from warehouse.sources.inspect.records import EvalSpec, SampleRecord, TokenUsage

_GRADER = "grader"  # the role that Inspect's scorers ask for
_COLUMNS = {
    "input_tokens": "input_tokens",
    "output_tokens": "output_tokens",
    "total_tokens": "total_tokens",
    "cached_tokens": "input_tokens_cache_read",
    "cache_write_tokens": "input_tokens_cache_write",
    "reasoning_tokens": "reasoning_tokens",
    "cost": "total_cost",
}


def grading_models(spec: EvalSpec) -> set[str]:
    """Return the models that only grade: those of the role `grader` and of scorers' options."""
    roles = dict(spec.model_roles or {})
    given = [roles.pop(_GRADER, None)]
    given += [(scorer.options or {}).get("model") for scorer in spec.scorers or ()]
    return _names(given) - _names(roles.values()) - {spec.model}


def _names(models: Iterable[Any]) -> set[str]:
    names = set()
    for model in models:
        if isinstance(model, list):
            names |= _names(model)
        elif isinstance(name := model.get("model") if isinstance(model, dict) else model, str):
            names.add(name)
    return names


def usage_columns(sample: SampleRecord, graders: Collection[str]) -> dict[str, Any]:
    """Return the columns of a sample's usage. A column that is left out is NULL."""
    by_model = sample.model_usage or {}
    total = _sums(by_model.values())
    others = [usage for model, usage in by_model.items() if model not in graders]
    own = _sums(others)
    # A model that also grades its own answers is told apart only by the usage of the role.
    if len(others) == len(by_model) and (grading := (sample.role_usage or {}).get(_GRADER)):
        spent = _sums([grading])
        own = {column: max(amount - spent.get(column, 0), 0) for column, amount in own.items()}
    if any(usage.total_cost is None for usage in others):
        own.pop("cost", None)
    return total if own == total else {**total, "own_usage": own}


def _sums(usages: Iterable[TokenUsage]) -> dict[str, Any]:
    sums: dict[str, Any] = {}
    for usage in usages:
        for column, field in _COLUMNS.items():
            if (amount := getattr(usage, field)) is not None:
                sums[column] = sums.get(column, 0) + amount
    return sums
