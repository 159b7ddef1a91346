"""The filters and settings of a question, and the SQL that applies them."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Self, Unpack, get_args

from warehouse.errors import UsageError, WarehouseError
from warehouse.output.notes import listed
from warehouse.sources.registry import TRAITS, sources_that
from warehouse.sources.traits import Ability
from warehouse.store.sql import identifier, literal
from warehouse.trials.abilities import rows_for, source_can
from warehouse.trials.amounts import AMOUNTS
from warehouse.trials.conditions import Condition, read_condition, require_regex
from warehouse.trials.key_values import as_number, behaviour_view, stored_values
from warehouse.trials.keys import natural_sorted, split_keys, tag_value
from warehouse.trials.options import Criterion, Method, MetricName, Options, Prices, Unscored
from warehouse.trials.outcomes import IS_SCORED
from warehouse.trials.prices import checked_prices, with_costs

if TYPE_CHECKING:
    from warehouse.store.snapshot import Snapshot

FILTERS = ("run", "model", "agent", "suite", "environment", "benchmark_version", "source")
# These filters can differ between the trials of one run, so `run_labels` cannot answer them.
TRIAL_FILTERS = ("suite", "environment", "benchmark_version", "source")

NO_CLUSTERS = "none"  # the value of --cluster that ignores a key that the logs name
NO_REPLICATES = "none"  # the value of --replicate that takes all runs and seeds for repeats

_GLOB_SIGNS = frozenset("*?[\\")
_MOST_VALUES = 40
_NOT_TEXT = "[\0\ud800-\udfff]"


@dataclass(frozen=True)
class Selection:
    """Which trials a question is about, and how they are judged.

    A trial is selected if it matches at least one pattern of every filter that is given. The
    defaults give FlySearch's published figures.
    """

    run: tuple[str, ...] = ()
    model: tuple[str, ...] = ()
    agent: tuple[str, ...] = ()
    suite: tuple[str, ...] = ()
    environment: tuple[str, ...] = ()
    benchmark_version: tuple[str, ...] = ()
    source: tuple[str, ...] = ()
    tags: Mapping[str, str] = field(default_factory=dict)
    where: str | None = None
    criterion: Criterion = "official"
    threshold: float = 10.0
    ci: Method = "exact"
    confidence: float = 0.95
    unscored: Unscored = "skip"
    says: str | None = None
    says_regex: str | None = None
    scorer: str | None = None  # by default the one chosen at ingest
    metric: MetricName | None = None  # by default the question chooses
    replicate: str | None = None  # a key; by default runs and seeds are replicates
    cluster: str | None = None  # a key; by default the one that the logs name, if any
    prices: Prices = field(default_factory=dict)  # they give a cost to trials that logged none

    @classmethod
    def of(cls, **options: Unpack[Options]) -> Self:
        """Build a selection from a user's keywords, in which a filter may be a single value."""
        known = [each.name for each in fields(cls)]
        if unknown := sorted(options.keys() - known):
            raise UsageError(f"Unknown option {unknown[0]}. The options are: {', '.join(known)}.")
        given = {key: value for key, value in options.items() if value is not None}
        for key in given.keys() & FILTERS:
            patterns = given[key]
            is_several = isinstance(patterns, list | tuple | set)
            given[key] = tuple(map(str, patterns if is_several else [patterns]))  # type: ignore[call-overload]
        if (prices := options.get("prices")) is not None:
            given["prices"] = checked_prices(prices)
        return cls(**given)  # type: ignore[arg-type]

    def __post_init__(self) -> None:
        if self.criterion not in ("official", "strict", "unclaimed"):
            raise UsageError(
                f"The criterion is official, strict or unclaimed, not {self.criterion}."
            )
        if self.unscored not in ("skip", "fail"):
            raise UsageError(f"The choices for unscored are skip and fail, not {self.unscored}.")
        if self.ci not in ("exact", "wilson"):
            raise UsageError(f"The interval is exact or wilson, not {self.ci}.")
        if self.metric not in (None, *get_args(MetricName)):
            *names, last = get_args(MetricName)
            raise UsageError(f"The metric is {', '.join(names)} or {last}, not {self.metric}.")
        for option, example in (("replicate", "tag.seed or run"), ("cluster", "param.repository")):
            key = getattr(self, option)
            if key is not None and (not isinstance(key, str) or split_keys(key) != [key]):
                raise UsageError(f"--{option} takes one key, such as {example}, not {key!r}.")
        if not 0 < self.confidence < 1:
            raise UsageError(f"The confidence is a fraction such as 0.95, not {self.confidence:g}.")
        if not (math.isfinite(self.threshold) and self.threshold >= 0):
            raise UsageError(f"The threshold is in metres, from 0 up, not {self.threshold:g}.")
        for text in (self.says, self.says_regex):
            if text is not None and (not isinstance(text, str) or re.search(_NOT_TEXT, text)):
                raise UsageError(f"A search takes one piece of text, not {text!r}.")
        if self.says_regex:
            require_regex(self.says_regex)

    @property
    def is_by_outcome(self) -> bool:
        """Whether the metric is success or the score, and not SPL or an amount."""
        return self.metric in (None, "success", "score")

    @property
    def by_outcome(self) -> Self:
        """The same selection without SPL or an amount, for a part of a report that takes none."""
        return self if self.is_by_outcome else replace(self, metric=None)

    @property
    def by_amount(self) -> Self:
        """The same selection without a metric that is no amount, for a job's costs."""
        return self if self.metric in AMOUNTS else replace(self, metric=None)

    def require_outcomes(self, what: str) -> None:
        """Refuse SPL or an amount for `what`, which counts successes and failures."""
        if not self.is_by_outcome:
            raise UsageError(
                f"{what} counts successes and failures, so it takes no --metric {self.metric}."
            )

    @property
    def are_unscored_zero(self) -> bool:
        """Whether a trial without a value counts as 0. An unknown amount never does."""
        return self.unscored == "fail" and self.metric not in AMOUNTS

    @property
    def condition(self) -> Condition:
        """`where`, with the keys that it names."""
        return read_condition(self.where or "")

    @property
    def text_patterns(self) -> list[str]:
        """The SQL for each regular expression that some text of a trial must match, in any case."""
        text = [f"regexp_escape({literal(self.says)})"] if self.says else []
        return text + ([literal(self.says_regex)] if self.says_regex else [])

    @property
    def condition_words(self) -> list[str]:
        """`where`, `says` and `says_regex` in words, for those that are given."""
        phrases = {
            f"{self.where}": self.where,
            f'the text "{self.says}"': self.says,
            f"the pattern {self.says_regex}": self.says_regex,
        }
        return [phrase for phrase, value in phrases.items() if value]

    @property
    def criterion_options(self) -> list[str]:
        """The names of the options that set the criterion and are not at their defaults."""
        names = ("criterion", "threshold")
        return [name for name in names if getattr(self, name) != getattr(Selection, name)]

    def trials(self, alias: str = "episode_outcomes", runs: str | None = None) -> str:
        """Return a subquery of the selected trials of all sources, scored or not.

        `alias` is the name by which `where` can refer to the trial from a subquery of its own.
        `runs` is SQL for the list of the runs that a cell's scorer should fit, if not all selected.
        """
        more = f", scorer := {literal(self.scorer)}" if self.scorer else ""
        if not runs and (
            tests := self._tests([name for name in FILTERS if name not in TRIAL_FILTERS])
        ):
            runs = f"(select list(run_id) from run_labels where {' and '.join(tests)})"
        return self._filtered(
            "trials_at", alias, more + (f", selected_runs := {runs}" if runs else "")
        )

    def trials_with(self, ability: Ability) -> str:
        """Return the part of `trials()` whose sources have an ability."""
        source, *others = sources_that(ability)
        if source.trials_macro and not others:  # one source's own part is quicker to plan
            return self._filtered(source.trials_macro, "episode_outcomes")
        return f"(from {self.trials()} where {source_can(ability)})"

    def episodes(self) -> str:
        """Return a subquery of the selected, scored flights, with the columns of
        `episode_outcomes`."""
        return self._episodes("success is not null")

    def unscored_episodes(self) -> str:
        """Return a subquery like `episodes()`, of the flights that cannot be scored."""
        return self._episodes("success is null")

    def _episodes(self, condition: str) -> str:
        return (
            "(select * exclude (source, trial_id, task_id, task, score, logged_repeat, "
            "cost, input_tokens, output_tokens, seconds) "
            f"from {self.trials_with('positions')} where {condition})"
        )

    def _tests(self, filters: Sequence[str]) -> list[str]:
        """Return the conditions for the tags, and for those of these filters that are given."""
        tests = [matches(name, getattr(self, name)) for name in filters if getattr(self, name)]
        return tests + [matches(f"tag.{key}", [value]) for key, value in self.tags.items()]

    def _filtered(self, macro: str, alias: str, more_arguments: str = "") -> str:
        tests = self._tests(FILTERS)
        tests += [
            "(source, trial_id) in (select source, trial_id "
            f"from {rows_for('texts')} where regexp_matches(text, {pattern}, 'i'))"
            for pattern in self.text_patterns
        ]
        relation = (
            f"{macro}(threshold := {float(self.threshold)!r}::double, "
            f"criterion := '{self.criterion}'{more_arguments})"
        )
        if self.prices:
            relation = with_costs(relation, self.prices, has_tokens=macro == "trials_at")
        columns, condition = "*", self.condition
        if added := [*condition.behaviour, *(identifier(use.column) for use in condition.uses)]:
            relation, columns = _with_keys(relation, condition), f"* exclude ({', '.join(added)})"
        if self.where:
            # Much is unknown about an unscored trial, and what is unknown does not rule it out.
            # Its tags and notes are known, though: one that it lacks does rule it out.
            may_fit = [f"not {IS_SCORED}"] + [
                f"{identifier(use.column)} is not null"
                for use in condition.uses
                if not use.key.startswith("param.")
            ]
            tests.append(f"coalesce((\n{condition.sql}\n)::boolean, {' and '.join(may_fit)})")
        return f"(select {columns} from {relation} as {alias} where {' and '.join(tests) or True})"

    def nothing_matches(
        self, snapshot: "Snapshot", what: str, ability: Ability | None = None
    ) -> WarehouseError:
        """Return the error for a selection without a scored trial, called `what`, of a source with
        the ability. The message lists the values that the filters could have had."""
        scored = f"trials where {IS_SCORED}"
        of_source = f"{scored} and {source_can(ability)}" if ability else scored
        if unscored := self._only_unscored(snapshot, what, ability):
            return WarehouseError("\n".join([unscored, *self._archive_hints(snapshot)]))
        if not snapshot.fetch(f"select 1 from {of_source} limit 1"):
            empty = f"{snapshot.path} holds no {what}. `runs` lists what it holds."
            return WarehouseError("\n".join([empty, *self._archive_hints(snapshot)]))
        asked = {name: getattr(self, name) for name in FILTERS if getattr(self, name)}
        asked |= {f"tag {key}": (value,) for key, value in self.tags.items()}
        wanted = [f"{name} {' or '.join(patterns)}" for name, patterns in asked.items()]
        wanted += self.condition_words
        lines = [f"No {what} matches {' and '.join(wanted)}.", *self._archive_hints(snapshot)]
        for name in asked or ["run"]:
            column = tag_value(name[4:]) if name.startswith("tag ") else name
            rows = snapshot.fetch(f"select distinct {column} from {of_source}")
            values = natural_sorted((value for (value,) in rows if value), name)
            shown = listed(values, _MOST_VALUES) if values[_MOST_VALUES:] else ", ".join(values)
            lines.append(f"Values of {name}: {shown or 'none'}.")
        return WarehouseError("\n".join(lines))

    def _only_unscored(self, snapshot: "Snapshot", what: str, ability: Ability | None) -> str:
        """Say so if there are selected trials, or any trials, but none of them is scored."""
        # An unscored trial passes a condition that is unknown for it, which is no true match.
        relation = "trials" if self.condition_words else self.trials()
        [(count, has_scored, sources)] = snapshot.fetch(
            f"select count(*), bool_or({IS_SCORED}), list(distinct source) from {relation} "
            f"where {source_can(ability) if ability else True}"
        )
        if has_scored or not count:
            return ""
        text = (
            f"No selected {what.removeprefix('scored ')} has a score: {count:,} "
            f"{'is' if count == 1 else 'are'} unscored. `flysearch-wh check` says why."
        )
        if any(TRAITS[source].takes_success_rules for source in sources):
            text += (
                " If the scores are words of your own, say which succeed, as in "
                "`flysearch-wh ingest PATH --success-when \"score = 'good'\"`."
            )
        return text

    def _archive_hints(self, snapshot: "Snapshot") -> list[str]:
        """Say so if the filter `run` names a run that is archived."""
        import shlex

        wanted = matches("run", self.run) if self.run else "false"
        return [
            f"The run {run} is archived. Bring it back with "
            f"`flysearch-wh label {shlex.quote(run)} --no-archive`."
            for (run,) in snapshot.fetch(
                f"select run from all_run_labels where is_archived and {wanted} "
                "order by run limit 3"
            )
        ]


def _with_keys(relation: str, condition: Condition) -> str:
    """Add the columns that a condition needs to a relation of trials."""
    if columns := ", ".join(condition.behaviour):
        relation = (
            f"(select trial.*, {columns} from {relation} as trial "
            f"left join {behaviour_view(condition.behaviour)} as measured "
            f"on {source_can('positions')} and trial_id = measured.episode_id)"
        )
    for use in condition.uses:
        values, is_its_own = stored_values(use.key)
        value = as_number("key_value") if use.is_number else "key_value"
        relation = (
            f"(select trial.*, {value} as {identifier(use.column)} "
            f"from {relation} as trial left join {values} on {is_its_own})"
        )
    return relation


def matches(key: str, patterns: Sequence[str]) -> str:
    """Return a condition that a column, or `tag.NAME`, matches one of the patterns.

    A pattern that is exactly a stored value matches only that value. Any other is a glob.
    """
    return f"({' or '.join(_matches_one(key, pattern) for pattern in patterns)})"


def _matches_one(key: str, pattern: str) -> str:
    text = literal(pattern)
    if key == "run":
        return f"run_id in (from runs_matching({text}))"
    if key.startswith("tag."):
        column, exact = tag_value(key[4:]), f"all_run_tags where key = {literal(key[4:])} and value"
    else:
        column, exact = key, f"{'trials' if key in TRIAL_FILTERS else 'run_labels'} where {key}"
    if _GLOB_SIGNS.isdisjoint(pattern):
        return f"{column} = {text}"
    if key not in FILTERS and not key.startswith("tag."):  # such as an outcome, a plain word
        return f"{column} glob {text}"
    return f"({column} = {text} or {column} glob {text} and not exists (from {exact} = {text}))"
