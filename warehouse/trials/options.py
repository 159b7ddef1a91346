"""The keywords of a question. They are apart from `Selection`, which `sql` need not import."""

import os
from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

from warehouse.trials.amounts import AmountName

Criterion = Literal["official", "strict", "unclaimed"]
Method = Literal["exact", "wilson"]
MetricName = Literal["success", "score", "spl", AmountName]
Unscored = Literal["skip", "fail"]
Patterns = str | Sequence[str]
Prices = Mapping[str, Mapping[str, float]]  # by a model's name or glob, then by what is priced


class Filters(TypedDict, total=False):
    """The keywords that choose trials."""

    run: Patterns
    model: Patterns
    agent: Patterns
    suite: Patterns
    environment: Patterns
    benchmark_version: Patterns
    source: Patterns
    tags: Mapping[str, str]
    where: str | None
    says: str | None
    says_regex: str | None


class Options(Filters, total=False):
    """The keywords that every question takes."""

    criterion: Criterion
    threshold: float
    scorer: str | None
    metric: MetricName | None
    replicate: str | None
    cluster: str | None
    unscored: Unscored
    ci: Method
    confidence: float
    prices: Prices | str | os.PathLike[str] | None
