"""Finding the runs that the two sides of a comparison name."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from warehouse.errors import UsageError, WarehouseError
from warehouse.output.notes import Note, listed
from warehouse.sources.registry import TRAITS
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import integer_table, literal
from warehouse.trials.entries import SECTION_SQL, SECTIONS
from warehouse.trials.keys import natural_sorted, require_tag
from warehouse.trials.selection import FILTERS, TRIAL_FILTERS, Selection, matches

_TERM_START = re.compile(r",(?=\s*[\w.-]+\s*=)")


class SideRun(NamedTuple):
    """A run on one side of a comparison, with the labels that the warnings need."""

    run: str
    model: str
    agent: str
    section: str


@dataclass(frozen=True)
class Side:
    """One side: its name as typed, its runs by id, and the patterns that chose them by key."""

    name: str
    runs: dict[int, SideRun]
    terms: dict[str, list[str]]

    def trial_condition(self) -> str:
        """Return the condition that a trial of one of its runs must meet to be on this side."""
        tests = (matches(key, self.terms[key]) for key in TRIAL_FILTERS if key in self.terms)
        return f"coalesce({' and '.join(tests) or 'true'}, false)"

    def condition(self) -> str:
        """Return the condition that any trial must meet to be on this side."""
        return f"(run_id in {integer_table(run_id=self.runs)} and {self.trial_condition()})"

    def keep_first_section(self, sections: set[str]) -> tuple["Side", list[Note]]:
        """Keep only the side's real runs, or else its synthetic ones, and note the rest.

        `sections` are those in which it has trials. A side that names runs keeps them all.
        """
        if len(sections) == 1 or "run" in self.terms:
            return self, []
        first, *others = sorted(sections, key=SECTIONS.index)
        apart = natural_sorted(run.run for run in self.runs.values() if run.section in others)
        note = Note(
            "section_left_out",
            f"Left out of {self.name}: its {listed(others)} runs ({listed(apart)}).",
            "Name a run to compare it.",
            sections=others,
            runs=apart,
        )
        kept = {run_id: run for run_id, run in self.runs.items() if run.section == first}
        return replace(self, runs=kept), [note]


def side_runs(snapshot: Snapshot) -> dict[int, SideRun]:
    """Return every run that can be on a side, by id."""
    kinds = ", ".join(literal(source.run_kind) for source in TRAITS.values())
    return {
        row.pop("run_id"): SideRun(**row)
        for row in snapshot.table(
            f"select run_id, run, model, agent, {SECTION_SQL} as section from run_labels "
            f"where kind in ({kinds})"
        )
    }


def find_sides(snapshot: Snapshot, *names: str) -> list[Side]:
    """Return the side that each name stands for. A name that fits no run is an error."""
    runs = side_runs(snapshot)
    return [_find(snapshot, runs, name) for name in names]


def _find(snapshot: Snapshot, runs: dict[int, SideRun], text: str) -> Side:
    """Try the text as a model's name, a run's name, a selector, and a pattern of models or runs."""
    for key in ("model", "run"):
        if named := {run_id: run for run_id, run in runs.items() if getattr(run, key) == text}:
            return Side(text, named, {key: [text]})
    is_selector = "=" in text
    choices = [selector_terms(text)] if is_selector else [{"model": [text]}, {"run": [text]}]
    for terms in choices:
        for key in terms:
            if key.startswith("tag."):
                require_tag(snapshot, key[4:])
        tests = [matches(key, terms[key]) for key in terms if key not in TRIAL_FILTERS]
        rows = snapshot.fetch(f"select run_id from run_labels where {' and '.join(tests) or True}")
        if found := {run_id: runs[run_id] for (run_id,) in rows if run_id in runs}:
            return Side(text, found, terms)
    if is_selector:
        raise nothing_on_side(snapshot, Selection(), terms, "trial")
    raise WarehouseError(_unknown_side(text, list(runs.values())))


def selector_terms(text: str) -> dict[str, list[str]]:
    """Parse `model=GPT4o,version=1.1` into the patterns for each key."""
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
    snapshot: Snapshot, selection: Selection, terms: dict[str, list[str]], trial_word: str
) -> WarehouseError:
    """Return the error for a side without a scored trial. It lists the values that there are."""
    filters: dict[str, Any] = {key: tuple(terms[key]) for key in terms if key in FILTERS}
    tags = {key[4:]: values[0] for key, values in terms.items() if key.startswith("tag.")}
    if clash := [key for key in filters if getattr(selection, key)]:
        side = ", ".join(f"{key} {' or '.join(values)}" for key, values in terms.items())
        options = listed(f"--{key.replace('_', '-')}" for key in clash)
        return WarehouseError(f"Nothing is left of {side}: {options} applies to both sides.")
    wanted = replace(selection, **filters, tags={**selection.tags, **tags})
    return wanted.nothing_matches(snapshot, f"scored {trial_word}")


def name_hint(text: str, runs: Sequence[SideRun]) -> str:
    """Return a sentence that suggests the model or run with a similar name, if there is one."""
    from difflib import get_close_matches

    names = [*sorted(run.run for run in runs), *sorted(run.model for run in runs)]
    by_case = {name.casefold(): name for name in names}
    close = get_close_matches(text.casefold(), by_case, n=1)
    return f" Did you mean {by_case[close[0]]}?" if close else ""


def _unknown_side(text: str, runs: Sequence[SideRun]) -> str:
    models = natural_sorted({run.model for run in runs})
    names = natural_sorted({run.run for run in runs})
    return (
        f"There is no model or run {text!r}.{name_hint(text, runs)}\n"
        f"Models: {listed(models, 40) or 'none'}.\nRuns: {listed(names, 40) or 'none'}."
    )
