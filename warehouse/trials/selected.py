"""Which of the selected trials a question answers for.

Sources are not mixed unless `--source` asks for it. If the selection holds trials of tasks that are
drawn at random, the answer is for those, and a note says what was left out. Otherwise it is for
what there is.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from warehouse.errors import UsageError, WarehouseError
from warehouse.output.notes import Note, listed
from warehouse.sources.registry import TRAITS, names_with, shared_traits, sources_that
from warehouse.sources.traits import SEVERAL_SOURCES, Ability, Traits
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import identifier, literal
from warehouse.trials.abilities import contents_with, fits_only, rows_for, source_can
from warehouse.trials.key_values import BEHAVIOUR_COLUMNS, PREFIXES, as_number, is_prefixed
from warehouse.trials.keys import (
    KEY_ALIASES,
    kept_table,
    key_expression,
    natural_sorted,
    require_name,
    require_tag,
    split_width,
)
from warehouse.trials.outcomes import IS_SCORED
from warehouse.trials.position_notes import position_notes
from warehouse.trials.selection import FILTERS, Selection

# A trial of another source attempts a drawn task too if its part of `trials_at` has a scenario.
IS_TASK_DRAWN = f"({source_can('drawn_tasks')} or scenario_id is not null)"


@dataclass(frozen=True)
class SelectedTrials:
    """The trials that a question answers for.

    `relation` is a subquery with a row for each, scored or not. It has the columns of the view
    `trials` and those of the trials' own sources. `task_source` is the source whose tasks they all
    attempt, which gives the nouns. It is FlySearch also for a table's rows that stand for its
    scenarios. `notes` belong under any answer about the trials.
    """

    snapshot: Snapshot
    selection: Selection
    relation: str
    sources: tuple[str, ...]
    task_source: Traits
    notes: tuple[Note, ...] = ()

    @property
    def trial_word(self) -> str:
        return self.task_source.trial_noun

    @property
    def task_word(self) -> str:
        return self.task_source.task_noun

    def sources_with(self, ability: Ability) -> list[str]:
        return [name for name in self.sources if TRAITS[name].can(ability)]

    def sources_without(self, ability: Ability) -> list[str]:
        return [name for name in self.sources if not TRAITS[name].can(ability)]

    def is_one_task(self, keys: Sequence[str]) -> bool:
        """Whether each group of these keys is about a single task."""
        return not {"task", "task_id", *self.task_source.task_keys}.isdisjoint(keys)

    def key_expressions(self, keys: Sequence[str]) -> list[str]:
        """Return the SQL for each key of `--by`. A key that these trials lack is an error."""
        expressions = []
        for key in keys:
            name, width = split_width(key)
            self._require_key(name)
            expressions.append(key_expression(self.snapshot, key))
            if width:
                self._require_numbers(name)
        return expressions

    def _require_key(self, key: str) -> None:
        usual = {*FILTERS, "version", *(k for s in self.sources for k in TRAITS[s].breakdowns)}
        if key in usual or is_prefixed(key):
            return
        if key in BEHAVIOUR_COLUMNS:
            return self.require("positions", f"Grouping by {key}")
        columns = [
            name for source in self.sources for name in source_columns(self.snapshot, source)
        ]
        aliases = [alias for alias, column in KEY_ALIASES.items() if column in columns]
        if key not in (*aliases, *columns):
            for source in sources_that("positions"):
                if KEY_ALIASES.get(key, key) in source_columns(self.snapshot, source.name):
                    self.require("positions", f"Grouping by {key}")
            columns += BEHAVIOUR_COLUMNS if self.sources_with("positions") else ()
            known = dict.fromkeys([*aliases, *(f"{each}.NAME" for each in PREFIXES), *columns])
            raise UsageError(f"Cannot group by {key!r}. The keys are: {', '.join(known)}.")

    def _require_numbers(self, key: str) -> None:
        """Refuse to bin a key whose values are all text."""
        if key in BEHAVIOUR_COLUMNS:
            return
        [(example, numbers)] = self.snapshot.fetch(
            f"select min(nullif(value::text, '')), count({as_number('value')}) "
            f"from (select {key_expression(self.snapshot, key)} as value from {self.relation})"
        )
        if example is not None and not numbers:
            raise UsageError(f"Only numbers have a width, and {key} has values like {example!r}.")

    def require(self, ability: Ability, what: str) -> None:
        """Refuse something that needs an ability, if the source of none of these trials has it."""
        if not self.sources_with(ability):
            raise UsageError(
                f"{fits_only(what, ability)}, and the selected trials are from "
                f"{listed(self.sources)}."
            )

    def nothing_matches(self) -> WarehouseError:
        """Return the error for a selection in which no trial is scored."""
        what = "trial" if self.selection.source else self.trial_word
        return self.selection.nothing_matches(self.snapshot, what)


def source_columns(snapshot: Snapshot, source: str) -> list[str]:
    """List the columns that the trials of one source have."""
    macro = TRAITS[source].trials_macro
    part = f"{macro}()" if macro else identifier(f"{source}_trials")
    return snapshot.table(f"describe from {part}").column("column_name")


def select_trials(
    snapshot: Snapshot, selection: Selection, sides: Sequence[str] = ("true",)
) -> SelectedTrials:
    """Decide which of the selected trials to answer for.

    A comparison passes a SQL condition for each of its `sides`. It is then about drawn tasks only
    if every side has some.
    """
    require_names(snapshot, selection)
    kinds = set(snapshot.table("select distinct kind from run_labels").column("kind"))
    # A warehouse of one source is usual, and mostly needs no look at the trials.
    only = next((each for each in TRAITS.values() if kinds <= set(each.run_kinds)), None)
    if only and only.drawn_tasks:
        return _of_sources_with(snapshot, selection, "drawn_tasks", sides)
    stored = [each for each in TRAITS.values() if kinds & set(each.run_kinds)]
    relation = _run_once_if_slow(
        snapshot, selection, _of_stored(snapshot, selection, stored, sides)
    )
    if only and not (only.sessions or snapshot.fetch(f"from {rows_for('drawn_tasks')} limit 1")):
        of_options = tuple(_source_notes(selection, [only.name]))
        return SelectedTrials(snapshot, selection, relation, (only.name,), only, of_options)
    kept = found = count_by_source(snapshot, selection, relation, sides)
    for is_drawn in () if selection.source else (True, False):
        candidates = [row for row in found if row["is_task_drawn"] == is_drawn]
        if all(any(row["sides"][n] for row in candidates) for n in range(len(sides))):
            kept, relation = candidates, f"(from {relation} where {IS_TASK_DRAWN} = {is_drawn})"
            break
    if not kept:  # nothing is refused for its source: the caller reports that no trial is scored
        drawing = [each.name for each in sources_that("drawn_tasks") if each.run_kind in kinds]
        return SelectedTrials(snapshot, selection, relation, tuple(TRAITS), shared_traits(drawing))
    sources = tuple(natural_sorted({row["source"] for row in kept}))
    notes = (
        *_left_out_notes([row for row in found if row not in kept]),
        *_source_notes(selection, sources),
        *repeat_notes(kept),
        *position_notes(snapshot, selection, _on_sides(relation, sides)),
    )
    task_source = shared_traits(task_source_of(row["source"], row["is_task_drawn"]) for row in kept)
    return SelectedTrials(snapshot, selection, relation, sources, task_source, notes)


def _of_stored(
    snapshot: Snapshot, selection: Selection, stored: Sequence[Traits], sides: Sequence[str]
) -> str:
    """Return the selected trials. Naming the stored sources spares DuckDB planning the others."""
    of_stored = f"source in ({', '.join(literal(each.name) for each in stored)})"
    relation = f"(from {selection.trials()} where {of_stored})"
    if "true" in sides or not any(each.headlines for each in stored):
        return relation
    rows = snapshot.fetch(f"select distinct run_id from {_on_sides(relation, sides)}")
    return f"(from {selection.trials(runs=str(sorted(id for (id,) in rows)))} where {of_stored})"


def task_source_of(source: str, is_task_drawn: bool) -> str:
    """Return the source whose task a trial attempts."""
    is_borrowed = is_task_drawn and not TRAITS[source].drawn_tasks
    return sources_that("drawn_tasks")[0].name if is_borrowed else source


def select_every_source(snapshot: Snapshot, selection: Selection) -> SelectedTrials:
    """Return all the selected trials, for something that keeps the sources apart itself."""
    relation = _run_once_if_slow(snapshot, selection, selection.trials())
    sources = natural_sorted(
        snapshot.table(f"select distinct source from {relation}").column("source")
    )
    return SelectedTrials(snapshot, selection, relation, tuple(sources), SEVERAL_SOURCES)


def select_able(
    snapshot: Snapshot, selection: Selection, ability: Ability, what: str
) -> SelectedTrials:
    """Return the selected trials with an ability. `what` names the question that needs it."""
    selection.require_outcomes(what)
    select_trials(snapshot, selection).require(ability, what)
    return _of_sources_with(snapshot, selection, ability)


def require_names(snapshot: Snapshot, selection: Selection) -> None:
    """Refuse filters that name a tag, a parameter or a scorer that nothing has.

    A note may be unknown, since `note.cause is null` is how one finds what is still to be labelled.
    """
    for name in selection.tags:
        require_tag(snapshot, name)
    for use in selection.condition.uses:
        if not use.key.startswith("note."):
            require_name(snapshot, use.key)
    if selection.scorer:
        known = set(snapshot.table(f"from {rows_for('scorers')}").column("scorer"))
        if selection.scorer not in known:
            raise WarehouseError(
                f"There is no scorer {selection.scorer!r}. The scorers of the stored "
                f"{contents_with('scorers')} are: {', '.join(natural_sorted(known)) or 'none'}."
            )


def _of_sources_with(
    snapshot: Snapshot, selection: Selection, ability: Ability, sides: Sequence[str] = ("true",)
) -> SelectedTrials:
    relation = _run_once_if_slow(snapshot, selection, selection.trials_with(ability))
    notes = tuple(position_notes(snapshot, selection, _on_sides(relation, sides)))
    names = names_with(ability)
    return SelectedTrials(snapshot, selection, relation, names, shared_traits(names), notes)


def _on_sides(relation: str, sides: Sequence[str]) -> str:
    return f"(from {relation} where {' or '.join(sides)})"


def _run_once_if_slow(snapshot: Snapshot, selection: Selection, relation: str) -> str:
    """Keep trials in a table if selecting them reads texts, paths or other large tables."""
    if selection.text_patterns or selection.condition.behaviour or selection.condition.uses:
        return f"(from {kept_table(snapshot, f'from {relation}')})"
    return relation


def count_by_source(
    snapshot: Snapshot, selection: Selection, relation: str, sides: Sequence[str] = ("true",)
) -> list[dict[str, Any]]:
    """Count the trials of a relation by source, and by the sides that they are on."""
    # `where` cannot rule unscored trials out, so they alone do not show that it fits a source.
    return list(
        snapshot.table(
            f"select source, {IS_TASK_DRAWN} as is_task_drawn, [{', '.join(sides)}] as sides, "
            "count(*) as trials, count(*) filter (is_session_repeated) as repeated_sessions, "
            "count(*) filter (task_session > 1 and not is_session_repeated) "
            f"as inferred_repeats from {relation} where {' or '.join(sides)} "
            f"group by all having {f'bool_or({IS_SCORED})' if selection.where else 'true'}"
        )
    )


def _left_out_notes(left_out: Sequence[dict[str, Any]]) -> Iterator[Note]:
    counts: Counter[str] = Counter()
    for row in left_out:
        counts[row["source"]] += row["trials"]
    for source in natural_sorted(counts):
        yield Note(
            "source_left_out",
            f"Left out: the trials from {source} ({counts[source]:,}).",
            f"--source {source} shows them.",
            source=source,
            count=counts[source],
        )


def _source_notes(selection: Selection, sources: Sequence[str]) -> Iterator[Note]:
    if len(sources) > 1:
        statement = f"These trials are from several sources: {listed(sources)}."
        yield Note("several_sources", statement, "--source picks one.", sources=sources)
    if others := [source for source in sources if not TRAITS[source].criterion]:
        for option in selection.criterion_options:
            yield Note(
                "flight_option",
                f"{fits_only(f'--{option}', 'criterion')}, and has no effect on the trials from "
                f"{listed(others)}.",
                severity="warning",
                option=option,
                sources=others,
            )


def repeat_notes(counts: Sequence[dict[str, Any]]) -> Iterator[Note]:
    """Say which trials count as repeats, given rows of `count_by_source`."""
    if count := sum(row["repeated_sessions"] for row in counts):
        statement = f"Trials whose session id recurs with the same task count as repeats: {count}."
        yield Note("repeated_sessions", statement, count=count)
    if count := sum(row["inferred_repeats"] for row in counts):
        yield Note(
            "inferred_repeats",
            "Trials that name no task and expect the same as an earlier one of their run are "
            f"compared as the same task: {count}.",
            "A task_id field, or `ingest --task-key`, tells tasks apart.",
            count=count,
        )
