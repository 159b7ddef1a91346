"""The figure that a log leads with: its scorer, its reducer and its cluster key."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from warehouse.sources.inspect.files import LogFile
from warehouse.sources.inspect.records import (
    EvalResults,
    EvalSpec,
    Headline,
    LoggedMetric,
    LoggedResult,
    named_values,
    score_of,
)

_MEANS = ("accuracy", "mean")


class Judging(NamedTuple):
    """How a log's samples are judged. The fields are columns of `inspect_logs`."""

    scorer: str | None = None
    scorer_origin: str | None = None
    reducer: str | None = None
    cluster_key: str | None = None


class LogScores:
    """A log's scores, beside the figures that Inspect made of them."""

    def __init__(self, log: LogFile, spec: EvalSpec) -> None:
        self._log, self._spec = log, spec
        self._results = (log.header.results or EvalResults()).scores
        self._members: dict[str, dict[str, None]] = {}
        self._has_odd_text: set[str] = set()
        for sample in log.samples.values():
            scorer = ""
            for name, value, _ in named_values(sample):
                scorer = name if name in (sample.scores or ()) else scorer
                self._members.setdefault(name, {})
                if name != scorer:
                    self._members[scorer][name] = None
                if isinstance(value, str) and score_of(value) is None:
                    self._has_odd_text.add(name)

    @property
    def names(self) -> list[str]:
        """The scorers, each with the members of its values after it."""
        return list(self._members)

    def judging(self, chosen: str | None = None) -> Judging:
        """Go by the chosen scorer, which is one of `names`, or else by the log's headline."""
        if not self._members:
            return Judging()
        asked = self._spec.headline_metric
        result, metric = self._headline((self._log.header.results or EvalResults()).headline)
        if chosen:
            result = next((each for each in self._results if _name_of(each) == chosen), None)
            metric = next(iter(result.metrics.values()), None) if result else None
        name = chosen or (result and _name_of(result))
        if name not in self._members:
            name = next(each for each in self._declared_names() if each in self._members)
        name = self._member_for(name, metric)
        origin = "option" if chosen else "declared" if asked else "first"
        return Judging(name, origin, self._reducer(result), self._cluster_key(name, result))

    def zeroed_scorers(self) -> set[str]:
        """Return the scorers whose mean Inspect took with 0 for text that is no score."""
        return {
            name
            for result in self._results
            if (name := _name_of(result)) in self._has_odd_text
            for key, metric in result.metrics.items()
            if key.rpartition("/")[2] in _MEANS
            if self._reducer(result) or self._has_mean(name, metric)
        }

    def other_headline(self, judging: Judging) -> str | None:
        """Return both figures in words, if the headline is not the mean of the judging scorer."""
        _, metric = self._headline((self._log.header.results or EvalResults()).headline)
        scorer, figure = judging.scorer, score_of(metric.value) if metric else None
        if not (metric and scorer) or judging.scorer_origin == "option":
            return None
        text_score = 0 if scorer in self.zeroed_scorers() else None
        mean = self._mean(scorer, text_score, skips_unscored=True)
        if figure is None or _are_equal(mean, figure):
            return None
        ours = "has no mean" if mean is None else f"has the mean {mean:.6g}"
        name = metric.name.rpartition("/")[2]
        return f"its {name} is {figure:.6g}, while the scorer {scorer} {ours}"

    def _headline(self, named: Headline | None) -> tuple[LoggedResult | None, LoggedMetric | None]:
        """Find the headline as Inspect does. Without one that fits, the first figure leads."""
        for wanted in (named or self._spec.headline_metric or Headline(), Headline()):
            for result in self._results:
                fields = (result.scorer or result.name, result.name, result.reducer)
                wishes = (wanted.scorer, wanted.score, wanted.reducer)
                if all(wish in (None, field) for wish, field in zip(wishes, fields, strict=True)):
                    for key, metric in result.metrics.items():
                        if wanted.metric in (None, key):
                            return result, metric
        return None, None

    def _declared_names(self) -> Iterator[str]:
        """Yield what would lead in a log that has no results yet, the likeliest first."""
        asked = self._spec.headline_metric or Headline()
        scorers = [*filter(None, [asked.scorer]), *self._specs(), *self._members]
        if asked.score:
            yield from (f"{scorer}.{asked.score}" for scorer in scorers)
            yield asked.score
        for scorer in scorers:
            members = _declared_members(self._declared_metrics(scorer))
            yield from (f"{scorer}.{member}" for member in members)
            yield scorer

    def _specs(self) -> dict[str, Any]:
        """Return each declared scorer's metrics, by the name of its scores."""
        specs = reversed(self._spec.scorers or ())
        found = {each.score_name or each.name.rpartition("/")[2]: each.metrics for each in specs}
        return dict(reversed(found.items()))

    def _declared_metrics(self, scorer: str) -> Any:
        return self._spec.metrics or self._specs().get(scorer)

    def _member_for(self, scorer: str, metric: LoggedMetric | None) -> str:
        """Of a scorer's several values, return the one that the metric is about, or the first."""
        members = list(self._members[scorer])
        if members and metric:
            keys = ((metric.params or {}).get("key"), metric.name.rpartition("/")[2])
            named = [name for key in keys if (name := f"{scorer}.{key}") in members]
            fitting = (name for name in (*named, *members) if self._has_mean(name, metric))
            return next(fitting, [*named, *members][0])
        return next(iter(members), scorer)

    def _has_mean(self, scorer: str, metric: LoggedMetric) -> bool:
        """Return whether a figure is a scorer's mean, with 0 for each value that is no score."""
        return _are_equal(self._mean(scorer, 0, skips_unscored=False), score_of(metric.value))

    def _mean(self, scorer: str, text_score: float | None, *, skips_unscored: bool) -> float | None:
        """Average over epochs, and then samples. Text that is no score counts as `text_score`."""
        by_sample = defaultdict(list)
        for (id, _), sample in self._log.samples.items():
            for name, value, _ in named_values(sample):
                if name != scorer or value is None:
                    continue
                if (score := score_of(value)) is None and isinstance(value, str):
                    score = text_score
                if not (skips_unscored and (score is None or sample.invalidation is not None)):
                    by_sample[id].append(score or 0)
        means = [sum(each) / len(each) for each in by_sample.values()]
        return sum(means) / len(means) if means else None

    def _reducer(self, result: LoggedResult | None) -> str | None:
        """Return the reducer of a log with several epochs, unless it is the mean."""
        config, asked = self._spec.config or {}, self._spec.headline_metric or Headline()
        declared = config.get("epochs_reducer")
        first = str(declared[0]) if declared and isinstance(declared, list) else None
        reducer = result.reducer if result else asked.reducer or first
        has_epochs = any(epoch > 1 for _, epoch in self._log.samples)
        return reducer if has_epochs and reducer != "mean" else None

    def _cluster_key(self, name: str, result: LoggedResult | None) -> str | None:
        scorer = next((each for each, its in self._members.items() if name in its), name)
        logged = [each.params or each.options for each in result.metrics.values()] if result else []
        options = logged or _declared_options(self._declared_metrics(scorer))
        keys = (each.get("cluster") for each in options if isinstance(each, dict))
        return next((key for key in keys if key and isinstance(key, str)), None)


def _are_equal(mean: float | None, figure: float | None) -> bool:
    if mean is None or figure is None:
        return False
    return math.isclose(mean, figure, rel_tol=1e-6, abs_tol=1e-9)


def _name_of(result: LoggedResult) -> str:
    is_member = result.scorer not in (None, result.name)
    return f"{result.scorer}.{result.name}" if is_member else result.name


def _declared_members(metrics: Any) -> list[str]:
    """List the members of a scorer's values that its declared metrics are for."""
    groups = metrics if isinstance(metrics, list) else [metrics]
    by_member = (each for each in groups if isinstance(each, dict) and not _is_metric(each))
    return [member for each in by_member for member in each]


def _declared_options(metrics: Any) -> list[Any]:
    if isinstance(metrics, dict):
        is_one = _is_metric(metrics)
        return [metrics.get("options")] if is_one else _declared_options(list(metrics.values()))
    is_list = isinstance(metrics, list)
    return [options for each in metrics for options in _declared_options(each)] if is_list else []


def _is_metric(declared: dict[str, Any]) -> bool:
    return isinstance(declared.get("name"), str)
