"""`compare --discordant`: the tasks on which one side did better."""

from warehouse.output.columns import Column
from warehouse.output.notes import Note
from warehouse.output.table import Table
from warehouse.results.compare.differences import tested_rows
from warehouse.results.compare.matchup import match_sides
from warehouse.results.compare.rows import compared_rows
from warehouse.sources.registry import TRAITS
from warehouse.store.addresses import Addresses
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import integer_table
from warehouse.trials.keys import natural_sorted
from warehouse.trials.selection import Selection
from warehouse.trials.tallies import group_number, task_number
from warehouse.trials.temporary_tables import statement


def discordant(snapshot: Snapshot, selection: Selection, a: str, b: str) -> Table:
    """List the tasks that `compare` counts as `only_a` and `only_b`.

    Each row names two trials to look at: the best of the better side and the worst of the other.
    """
    matchup = match_sides(snapshot, selection, a, b)
    trials, compared = matchup.trials, compared_rows(matchup)
    paired = [row for row in tested_rows(matchup, compared) if row["paired"]]
    # `of_task` describes the task. `of_trial` names a trial, as {heading: column of the trial}.
    of_task = trials.task_source.task_columns
    if trials.task_source.numbers_tasks:
        of_trial, added = {"run": "run", "episode": "episode", "repeat": "repeat"}, []
    else:
        of_trial = {"run": "run", "session": "session_id"}
        added = ["example_a.task", *(f"example_{s}.episode as episode_{s}" for s in "ab")]
    metric = trials.metrics.usual
    means = [f"{'score' if selection.is_by_outcome else metric.name}_{side}" for side in "ab"]
    if any(row["metric"] != "success" for row in paired):
        added += [f"{metric.sign} * mean_{name[-1]} + 0 as {name}" for name in means]
    if trials.task_source.names_repeats and "repeat" not in of_trial:
        added += [f"example_{s}.repeat as repeat_{s}" for s in "ab"]
    fields = {"suite", "environment", "task", "episode", "repeat", "trial_id", "source", "run_id"}
    fields |= {*of_task, *of_trial.values()}
    outcome = trials.metrics.outcome
    outcome = f"coalesce({outcome}, 0)" if selection.are_unscored_zero else outcome
    found = statement(
        "discordant_tasks",
        sided_trials=f"(select {group_number(compared.group_sql)} as group_id, trial_id, success, "
        f"{task_number(matchup.task_sql)} as pairing_id, {metric.sign} * ({outcome}) as outcome, "
        f"struct_pack({', '.join(sorted(fields))}) as example "
        f"from {compared.tallies.trials.relation})",
        compared_rows=integer_table(
            row_number=range(len(paired)),
            group_a=(row["contrast"].sides[0].group_id for row in paired),
            group_b=(row["contrast"].sides[1].group_id for row in paired),
        ),
    )
    columns = [
        "least(example_a.suite, example_b.suite) as suite",
        *(f"example_a.{name}" for name in of_task),
        "case when is_a_better then $a else $b end as solved_by",
        "successes_a, episodes_a, successes_b, episodes_b",
        *(f"example_{s}.{of_trial[name]} as {name}_{s}" for s in "ab" for name in of_trial),
        *added,
    ]
    table = snapshot.table(
        f"select {', '.join(columns)}, row_number, example_a, example_b from ({found}) "
        "order by example_a.environment, row_number, not is_a_better, example_a.trial_id",
        {"a": a, "b": b},
    )
    entries = [f"entry_{side}" for side in "ab" if compared.has_entries(side == "a")]
    suites = natural_sorted(set(table.column("suite")))
    examples = [each for row in table.rows for each in row[-2:]]
    addresses = Addresses(snapshot.fetch)
    addresses.expect(examples)
    # Where `episode` is only a place in the run, RUN/EPISODE would name another task or none.
    has_places = not all(TRAITS[each["source"]].names_repeats for each in examples)
    rows = []
    for *cells, row_number, example_a, example_b in table.rows:
        for side, example in (("a", example_a), ("b", example_b)) if has_places else ():
            cells[table.columns.index(f"episode_{side}")] = addresses.name_in_run(example)
        cells += [paired[row_number][name] for name in entries]
        rows.append((*cells, addresses.of(example_a), addresses.of(example_b)))
    rows.sort(key=lambda row: suites.index(row[0]))
    empty = Note("no_discordant_tasks", f"The sides differ on no paired {trials.task_word}.")
    headings = (*table.columns[:-3], *entries, "name_a", "name_b")
    keys = {"name_a" if trials.task_source.numbers_tasks else "task"}
    shown = {"suite", "solved_by", *means, "name_a", "name_b", *keys, *entries}
    declared = [
        Column(
            name, "key" if name in keys else "text", "", "default" if name in shown else "working"
        )
        for name in headings
    ]
    return Table.of(declared, rows, (*[empty] * (not rows), *matchup.notes))
