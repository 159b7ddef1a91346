"""Which episodes a question is about, and how they are judged."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Literal, Self, TypedDict, Unpack

from warehouse.errors import UsageError, WarehouseError
from warehouse.store.sql import literal

if TYPE_CHECKING:
    from warehouse.store.snapshot import Snapshot

Criterion = Literal["official", "strict", "unclaimed"]
Method = Literal["exact", "wilson"]
Patterns = str | Sequence[str]

FILTERS = ("run", "model", "agent", "suite", "environment", "benchmark_version")


class Options(TypedDict, total=False):
    """The keywords that every question takes."""

    run: Patterns
    model: Patterns
    agent: Patterns
    suite: Patterns
    environment: Patterns
    benchmark_version: Patterns
    tags: Mapping[str, str]
    where: str | None
    criterion: Criterion
    threshold: float
    ci: Method
    confidence: float


@dataclass(frozen=True)
class Selection:
    """An episode is selected if it matches one pattern of each filter. A pattern is a value or
    a glob. The defaults give FlySearch's published figures."""

    run: tuple[str, ...] = ()
    model: tuple[str, ...] = ()
    agent: tuple[str, ...] = ()
    suite: tuple[str, ...] = ()
    environment: tuple[str, ...] = ()
    benchmark_version: tuple[str, ...] = ()
    tags: Mapping[str, str] = field(default_factory=dict)
    where: str | None = None
    criterion: Criterion = "official"
    threshold: float = 10.0
    ci: Method = "exact"
    confidence: float = 0.95

    @classmethod
    def of(cls, **options: Unpack[Options]) -> Self:
        known = [each.name for each in fields(cls)]
        if unknown := sorted(options.keys() - known):
            raise UsageError(f"Unknown option {unknown[0]}. The options are: {', '.join(known)}.")
        given = {key: value for key, value in options.items() if value is not None}
        for key in given.keys() & FILTERS:
            patterns = given[key]
            is_several = isinstance(patterns, list | tuple | set)
            given[key] = tuple(map(str, patterns if is_several else [patterns]))  # type: ignore[call-overload]
        return cls(**given)  # type: ignore[arg-type]

    def __post_init__(self) -> None:
        if self.criterion not in ("official", "strict", "unclaimed"):
            raise UsageError(
                f"The criterion is official, strict or unclaimed, not {self.criterion}."
            )
        if self.ci not in ("exact", "wilson"):
            raise UsageError(f"The interval is exact or wilson, not {self.ci}.")
        if not 0 < self.confidence < 1:
            raise UsageError(f"The confidence is a fraction such as 0.95, not {self.confidence:g}.")
        if not (math.isfinite(self.threshold) and self.threshold >= 0):
            raise UsageError(f"The threshold is in metres, from 0 up, not {self.threshold:g}.")

    def condition(self) -> str:
        """The filters as a SQL condition, on any relation with their columns and `run_id`."""
        parts = [matches(name, getattr(self, name)) for name in FILTERS if getattr(self, name)]
        parts += [matches(tag_value(key), [value]) for key, value in self.tags.items()]
        if self.where:
            parts.append(f"(\n{self.where}\n)")
        return " and ".join(parts) or "true"

    def episodes(self) -> str:
        """A subquery with the columns of `episode_outcomes`, judged and filtered as selected."""
        return (
            f"(from episode_outcomes_at(threshold := {float(self.threshold)!r}::double, "
            f"criterion := '{self.criterion}') as episode_outcomes where {self.condition()})"
        )

    def unscored(self) -> str:
        """The same for episodes that cannot be scored. What is not known of one is NULL, and
        does not rule it out."""
        return (
            "(from (from unscored_episodes union all by name (from episode_outcomes limit 0)) "
            f"as episode_outcomes where ({self.condition()}) is not false)"
        )

    def nothing_matches(
        self, snapshot: "Snapshot", view: str = "episode_outcomes", what: str = "episode"
    ) -> WarehouseError:
        """The error for a selection without rows in `view`. It says what there is instead."""
        if not snapshot.fetch(f"select 1 from {view} limit 1"):
            return WarehouseError(f"{snapshot.path} holds no {what}. `runs` lists what it holds.")
        asked = {name: getattr(self, name) for name in FILTERS if getattr(self, name)}
        asked |= {f"tag {key}": (value,) for key, value in self.tags.items()}
        wanted = [f"{name} {' or '.join(patterns)}" for name, patterns in asked.items()]
        wanted += [self.where] if self.where else []
        lines = [f"No {what} matches {' and '.join(wanted)}."]
        for name in asked or ["run"]:
            column = tag_value(name[4:]) if name.startswith("tag ") else name
            rows = snapshot.fetch(f"select distinct {column} from {view} order by all")
            values = [value for (value,) in rows if value is not None]
            more = f" and {len(values) - 40} more" if len(values) > 40 else ""
            lines.append(f"Values of {name}: {', '.join(values[:40]) or 'none'}{more}.")
        return WarehouseError("\n".join(lines))


def matches(column: str, patterns: Sequence[str]) -> str:
    """A condition that `column` is one of the patterns, or fits one as a glob."""
    tests = (f"{column} = {text} or {column} glob {text}" for text in map(literal, patterns))
    return f"({' or '.join(tests)})"


def tag_value(key: str) -> str:
    """The value of a run's tag, on any relation with `run_id`. It is '' where there is none."""
    tagged = f"from run_tags where key = {literal(key)}"
    return f"coalesce((select map(list(run_id), list(value)) {tagged})[run_id], '')"
