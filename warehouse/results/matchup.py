"""The results of two sides, lined up by scenario, and what a reader should be warned of."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from warehouse.errors import UsageError, WarehouseError
from warehouse.results.entries import UNKNOWN, Cell, cell_order, listed
from warehouse.results.grouping import key_expressions
from warehouse.results.scratch import numbers, scratch_table
from warehouse.results.selection import Selection, tag_value
from warehouse.results.sides import Side, find_sides, nothing_on_side
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import literal

_EVALUATION_KEYS = ("suite", "agent", "benchmark_version")


class Batch(NamedTuple):
    """Results of like runs under the same conditions. `run_id` is one of those runs."""

    run_id: int
    is_a: bool
    is_b: bool
    suite: str
    environment: str
    version: str
    template_id: int | None
    size: int
    unfinished: int


@dataclass(frozen=True)
class Matchup:
    """`results` is a relation that counts `successes` and `episodes` by `is_a`, `suite`,
    `environment`, `unit` (the scenario or task) and a `key_N` for each key. `won` and `lost` are
    the ids of a success and a failure among them."""

    a: Side
    b: Side
    is_flights: bool
    results: str
    shared_keys: tuple[str, ...]
    """Those of suite and environment in which the sides meet; normally both."""
    notes: list[str]

    @property
    def unit(self) -> str:
        return "scenario" if self.is_flights else "task"


@contextmanager
def open_matchup(
    snapshot: Snapshot, selection: Selection, name_a: str, name_b: str, keys: Sequence[str] = ()
) -> Iterator[Matchup]:
    a, b, kind = find_sides(snapshot, name_a, name_b)
    is_flights = kind == "flights"
    source = (
        _flights(snapshot, selection, keys) if is_flights else _evaluations(selection, keys, a, b)
    )
    # Runs that are alike are counted under the first of them, which keeps the table small.
    firsts: dict[tuple[object, ...], int] = {}
    alike = {
        number: firsts.setdefault((number in a.runs, number in b.runs, *run[1:]), number)
        for number, run in (a.runs | b.runs).items()
    }
    members = numbers(
        run_id=alike,
        first_run=alike.values(),
        in_a=(int(number in a.runs) for number in alike),
        in_b=(int(number in b.runs) for number in alike),
    )
    with scratch_table(
        snapshot,
        f"select first_run, in_a = 1 and {a.narrowing()} as is_a, "
        f"in_b = 1 and {b.narrowing()} as is_b, "
        + "".join(f"key_{n}, " for n in range(len(keys)))
        + "suite, environment, benchmark_version, prompt_id, unit, count(*) as episodes, "
        "count(*) filter (success) as successes, count(*) filter (is_unfinished) as unfinished, "
        "min(result_id) filter (success) as won, min(result_id) filter (not success) as lost "
        f"from (select {source}) inner join {members} using (run_id) group by all",
    ) as table:
        batches = [
            Batch(*row)
            for row in snapshot.fetch(
                "select first_run, is_a, is_b, suite, environment, benchmark_version, template_id, "
                f"sum(episodes), sum(unfinished) from {table} "
                "left join prompts using (prompt_id) group by all"
            )
        ]
        notes, sides, owned = [], [], []
        for side, its in ((a, [x for x in batches if x.is_a]), (b, [x for x in batches if x.is_b])):
            if not its:
                view = "episode_outcomes" if is_flights else "agent_eval_results"
                raise nothing_on_side(snapshot, selection, side.terms, view)
            kept, left_out = side.set_apart({side.runs[batch.run_id].section for batch in its})
            sides.append(kept)
            owned.append([batch for batch in its if batch.run_id in kept.runs])
            notes += left_out
        a, b = sides
        _refuse_overlap(a, b, set(owned[0]) & set(owned[1]))
        shared_keys, (of_a, of_b), cell_notes = _meet(a, b, owned)
        notes += [*cell_notes, *_cautions(a, b, of_a, of_b, shared_keys, is_flights)]
        results = (
            f"(select * replace ({_among(of_a, 'is_a')} as is_a) from {table} "
            f"where ({_among(of_a, 'is_a')}) or ({_among(of_b, 'is_b')}))"
        )
        yield Matchup(a, b, is_flights, results, shared_keys, notes)


def _keyed(expressions: Sequence[str]) -> str:
    return "".join(f"{expression} as key_{n}, " for n, expression in enumerate(expressions))


def _flights(snapshot: Snapshot, selection: Selection, keys: Sequence[str]) -> str:
    return (
        f"{_keyed(key_expressions(snapshot, keys))}run_id, suite, environment, benchmark_version, "
        "prompt_id, is_unfinished, scenario_id as unit, episode_id as result_id, success "
        f"from {selection.episodes()}"
    )


def _evaluations(selection: Selection, keys: Sequence[str], *sides: Side) -> str:
    from warehouse.results.evaluations import selected_results  # slow to import

    if any("environment" in side.terms for side in sides):
        raise UsageError("Agent evaluations have no environment to select by.")
    expressions = []
    for key in ("benchmark_version" if key == "version" else key for key in keys):
        if key not in _EVALUATION_KEYS and not key.startswith("tag."):
            known = ", ".join(_EVALUATION_KEYS)
            raise UsageError(
                f"Cannot compare evaluations by {key!r}. The keys are: {known}, tag.NAME."
            )
        expressions.append(tag_value(key[4:]) if key.startswith("tag.") else key)
    run_ids = numbers(run_id=(number for side in sides for number in side.runs))
    # No actions, or the same ones throughout, tell nothing of the task: such a result stands alone.
    return (
        f"{_keyed(expressions)}run_id, suite, '{UNKNOWN}' as environment, benchmark_version, "
        "null::bigint as prompt_id, false as is_unfinished, result_id, is_full_match as success, "
        "if(actions > 0 and tasks > 1, task_id, result_id) as unit "
        "from (select *, count(distinct task_id) filter (actions > 0) over () as tasks "
        f"from {selected_results(selection)} where run_id in {run_ids})"
    )


def _among(batches: Sequence[Batch], flag: str) -> str:
    runs = ", ".join(map(str, {batch.run_id for batch in batches}))
    cells = " or ".join(
        f"suite = {literal(suite)} and environment = {literal(environment)}"
        for suite, environment in _cells(batches)
    )
    return f"{flag} and first_run in ({runs}) and ({cells})"


def _cells(batches: Sequence[Batch]) -> list[Cell]:
    return sorted({Cell(batch.suite, batch.environment) for batch in batches}, key=cell_order)


def _refuse_overlap(a: Side, b: Side, shared: set[Batch]) -> None:
    if shared:
        raise WarehouseError(
            f"{a.name} and {b.name} overlap: {sum(batch.size for batch in shared)} results are on "
            "both sides. Narrow one, as in run=NAME or model=NAME,benchmark_version=1.1."
        )


def _meet(
    a: Side, b: Side, owned: list[list[Batch]]
) -> tuple[tuple[str, ...], list[list[Batch]], list[str]]:
    """Keep the cells that both sides have; lacking any, the suites, the environments, or all."""

    def place(batch: Batch, keys: Sequence[str]) -> tuple[Any, ...]:
        return tuple(getattr(batch, key) for key in keys)

    choices: list[tuple[str, ...]] = [("suite", "environment"), ("suite",), ("environment",), ()]
    for keys in choices:
        if shared := {place(x, keys) for x in owned[0]} & {place(x, keys) for x in owned[1]}:
            break
    kept = [[batch for batch in its if place(batch, keys) in shared] for its in owned]
    notes = []
    if len(keys) < 2:
        notes.append(
            f"Warning: the sides share no suite and environment ({listed(_cells(kept[0]))} "
            f"against {listed(_cells(kept[1]))}), so the difference is also one between tasks."
        )
    for side, its in zip((a, b), owned, strict=True):
        if alone := [batch for batch in its if place(batch, keys) not in shared]:
            notes.append(
                f"Warning: the sides differ in suite or environment. Only {side.name} has "
                f"{listed(_cells(alone))} scored; its {sum(x.size for x in alone)} results there "
                "are not compared."
            )
    return keys, kept, notes


def _cautions(
    a: Side, b: Side, of_a: list[Batch], of_b: list[Batch], keys: Sequence[str], is_flights: bool
) -> Iterator[str]:
    versions = []
    for side, batches in ((a, of_a), (b, of_b)):
        runs = [side.runs[batch.run_id] for batch in batches]
        versions.append(sorted({batch.version for batch in batches}))
        pooled = {
            "benchmark versions": versions[-1],
            "agents": sorted({run.agent for run in runs}),
            "models": sorted({run.model for run in runs}),
        }
        for what, values in pooled.items():
            if len(values) > 1:
                yield f"Warning: {side.name} pools the {what} {listed(values)}."
        for section in sorted({run.section for run in runs} - {"real"}):
            yield f"{side.name} holds {section} runs."
        if versions[-1] == [UNKNOWN] and is_flights:
            yield f"The benchmark version of {side.name} is unknown; `label` can set it."
        if unfinished := sum(batch.unfinished for batch in batches):
            yield f"Unfinished episodes of {side.name}, counted as they stand: {unfinished}."
    if versions[0] != versions[1] and [UNKNOWN] not in versions:
        yield (
            f"Warning: the sides differ in benchmark version ({listed(versions[0])} against "
            f"{listed(versions[1])}), so they may not have had the same rules."
        )
    reworded = []
    for cell in _cells([*of_a, *of_b]):
        prompts_a, prompts_b = (
            {x.template_id for x in its if all(getattr(x, k) == getattr(cell, k) for k in keys)}
            - {None}
            for its in (of_a, of_b)
        )
        if prompts_a and prompts_b and prompts_a != prompts_b:
            reworded.append(cell)
    if reworded:
        yield f"Warning: the sides differ in prompt, in {listed(reworded)}."
