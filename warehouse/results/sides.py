"""The two sides of a comparison: from what the user typed to runs."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from warehouse.errors import UsageError, WarehouseError
from warehouse.results.entries import SECTION_SQL, SECTIONS, listed
from warehouse.results.scratch import numbers
from warehouse.results.selection import FILTERS, Selection, matches, tag_value
from warehouse.store.snapshot import Snapshot

_RESULT_KEYS = ("suite", "environment", "benchmark_version")  # these can vary within a run
_TERM_START = re.compile(r",(?=\s*[\w.-]+\s*=)")


class Run(NamedTuple):
    name: str
    model: str
    agent: str
    kind: str
    section: str


@dataclass(frozen=True)
class Side:
    name: str
    runs: dict[int, Run]
    terms: dict[str, list[str]]

    def narrowing(self) -> str:
        """The condition that results of its runs must meet."""
        tests = (matches(key, self.terms[key]) for key in _RESULT_KEYS if key in self.terms)
        return " and ".join(tests) or "true"

    def condition(self) -> str:
        return f"run_id in {numbers(run_id=self.runs)} and {self.narrowing()}"

    def of_kind(self, kind: str) -> "Side":
        return replace(self, runs={n: run for n, run in self.runs.items() if run.kind == kind})

    def set_apart(self, sections: set[str]) -> tuple["Side", list[str]]:
        """Unless it names runs, a side is its real runs, else synthetic ones, else ablations."""
        if len(sections) == 1 or "run" in self.terms:
            return self, []
        first, *others = sorted(sections, key=SECTIONS.index)
        apart = sorted(run.name for run in self.runs.values() if run.section in others)
        note = (
            f"Left out of {self.name}: its {listed(others)} runs ({listed(apart)}). "
            "Name a run to compare it."
        )
        kept = {number: run for number, run in self.runs.items() if run.section == first}
        return replace(self, runs=kept), [note]


def find_sides(snapshot: Snapshot, a: str, b: str) -> tuple[Side, Side, str]:
    """Both sides, and the kind of run that they share: flights or evaluations."""
    runs = {
        row[0]: Run(*row[1:])
        for row in snapshot.fetch(
            f"select run_id, run, model, agent, kind, {SECTION_SQL} from run_labels "
            "where kind != 'scenario_set'"
        )
    }
    sides = [_find(snapshot, runs, text) for text in (a, b)]
    for kind in ("flights", "evaluations"):
        side_a, side_b = (side.of_kind(kind) for side in sides)
        if side_a.runs and side_b.runs:
            return side_a, side_b, kind
    raise WarehouseError(f"Of {a} and {b}, one is flights and the other agent evaluations.")


def _find(snapshot: Snapshot, runs: dict[int, Run], text: str) -> Side:
    """A model's name, else a run's, else a selector, else a glob of models or of runs."""
    for key, field in (("model", "model"), ("run", "name")):
        if named := {n: run for n, run in runs.items() if getattr(run, field) == text}:
            return Side(text, named, {key: [text]})
    for terms in [_selector(text)] if "=" in text else [{"model": [text]}, {"run": [text]}]:
        tests = [
            matches(tag_value(key[4:]) if key.startswith("tag.") else key, patterns)
            for key, patterns in terms.items()
            if key not in _RESULT_KEYS
        ]
        rows = snapshot.fetch(f"select run_id from run_labels where {' and '.join(tests) or True}")
        if found := {number: runs[number] for (number,) in rows if number in runs}:
            return Side(text, found, terms)
    if "=" in text:
        raise nothing_on_side(snapshot, Selection(), terms, "episode_outcomes")
    raise WarehouseError(_unknown_side(text, list(runs.values())))


def _selector(text: str) -> dict[str, list[str]]:
    terms = defaultdict(list)
    for term in _TERM_START.split(text):
        key, _, value = (part.strip() for part in term.partition("="))
        if not key.startswith("tag."):
            key = "benchmark_version" if key == "version" else key.replace("-", "_")
            if key not in FILTERS:
                raise UsageError(
                    f"{text}: a selector's keys are {', '.join(FILTERS)} and tag.NAME, not {key!r}."
                )
        terms[key].append(value)
    return dict(terms)


def nothing_on_side(
    snapshot: Snapshot, selection: Selection, terms: dict[str, list[str]], view: str
) -> WarehouseError:
    """The error for a side without results. It lists the values that there are."""
    filters: dict[str, Any] = {k: tuple(v) for k, v in terms.items() if k in FILTERS}
    tags = {key[4:]: values[0] for key, values in terms.items() if key.startswith("tag.")}
    if clash := [key for key in filters if getattr(selection, key)]:
        side = ", ".join(f"{key} {' or '.join(values)}" for key, values in terms.items())
        options = listed(f"--{key.replace('_', '-')}" for key in clash)
        return WarehouseError(f"Nothing is left of {side}: {options} applies to both sides.")
    wanted = replace(selection, **filters, tags={**selection.tags, **tags})
    what = "scored episode" if view == "episode_outcomes" else "agent evaluation"
    return wanted.nothing_matches(snapshot, view, what)


def _unknown_side(text: str, runs: Sequence[Run]) -> str:
    from difflib import get_close_matches

    models, names = sorted({run.model for run in runs}), sorted({run.name for run in runs})
    by_case = {name.casefold(): name for name in (*names, *models)}
    close = get_close_matches(text.casefold(), by_case, n=1)
    hint = f" Did you mean {by_case[close[0]]}?" if close else ""
    return (
        f"There is no model or run {text!r}.{hint}\n"
        f"Models: {listed(models, 40) or 'none'}.\nRuns: {listed(names, 40) or 'none'}."
    )
