"""`behaviour`: how flights were flown, and how far they came towards a success."""

from dataclasses import replace

from warehouse.output.columns import Column, interval, key_columns
from warehouse.output.notes import Note
from warehouse.output.table import Table
from warehouse.store.snapshot import Snapshot
from warehouse.trials.basis import basis_of
from warehouse.trials.counting import CountedTrials
from warehouse.trials.entry_rows import count_by_entry
from warehouse.trials.keys import Keys, natural_order, sorted_groups
from warehouse.trials.notes import data_notes, pooling_notes, slots_by_group
from warehouse.trials.selected import select_able
from warehouse.trials.selection import Selection
from warehouse.trials.tallies import Tallies
from warehouse.trials.temporary_tables import temporary_table

FUNNEL_STAGES = {
    "in_view": "target in view",
    "approached": "approached",
    "in_position": "in a winning position",
    "claimed": "claimed",
}
STAGE_NAMES = ("never in view", *FUNNEL_STAGES.values())  # by the number of stages reached

# Each column of `behaviour`, by its SQL.
_SUMMARIES = {
    "avg(start_offset_m)": Column(
        "mean_start_offset_m", "number", "Offset (m)", "working", spec=".0f"
    ),
    "avg(path_m)": Column("mean_path_m", "number", "Path (m)", spec=".0f"),
    "avg(closest_m)": Column("mean_closest_m", "number", "Closest (m)", spec=".0f"),
    "median(area_seen_m2)": Column(
        "median_area_seen_m2", "number", "Area (m²)", "working", spec=".0f"
    ),
    "median(area_ratio)": Column("median_area_ratio", "number", "Area ratio", spec=".2f"),
    "avg(descent_share)": Column("mean_descent_share", "share", "Moves straight down", "working"),
    "avg(revisits)": Column("mean_revisits", "number", "Revisits", "working", spec=".2f"),
    "avg(idle_moves)": Column("mean_idle_moves", "number", "Idle moves", spec=".2f"),
    "avg(was_in_view::integer)": Column("in_view_rate", "share", "In view"),
    "avg(was_approached::integer)": Column("approached_rate", "share", "Approached"),
    "avg(was_lost::integer)": Column("lost_rate", "share", "Lost the target"),
}
_METHOD = (
    "The area seen and its ratio to the first frame are medians, and the rest are means. A flight "
    "approached the target if it had it in view from at most 20 m above, and lost it if it then "
    "left the view."
)


def behaviour(snapshot: Snapshot, selection: Selection, by: Keys | None = None) -> Table:
    """Summarise `episode_behaviour` for each group, with its successes and its failures apart."""
    flights, keys = _by_success(snapshot, selection, by, "Behaviour")
    columns = ", ".join([*flights.key_sql, "count(*)", *_SUMMARIES])
    rows = snapshot.fetch(
        f"select {columns} from {flights.copied} "
        "inner join episode_behaviour using (episode_id) group by all"
    )
    rows.sort(key=lambda row: natural_order(row[: len(keys)], keys))
    notes = (Note("behaviour_method", _METHOD, severity="method"), *flights.notes)
    declared = [*key_columns(keys), Column("n", "count"), *_SUMMARIES.values()]
    return Table.of(declared, rows, notes, basis=basis_of(flights))


def stages_reached(selection: Selection) -> str:
    """Return the SQL for how many `FUNNEL_STAGES` a flight reached, given its success and its
    behaviour. It is NULL for an unscored flight."""
    return (
        f"case when success then 4 when lowest_view_m <= {float(selection.threshold)!r} then 3 "
        "when was_approached then 2 when was_in_view then 1 when success is not null then 0 end"
    )


def funnel(snapshot: Snapshot, selection: Selection, by: Keys | None = None) -> Table:
    """Return, for each group and each of `FUNNEL_STAGES`, how many flights reached that stage.

    A flight that reached a stage counts for the earlier ones too, and the last is success.
    """
    flights, keys = _counted_flights(snapshot, selection, by, "The funnel")
    relation = (
        f"(select flights.*, {stages_reached(selection)} as reached, "
        "unnest([1, 2, 3, 4]) as stage "
        f"from {flights.copied} as flights "
        "left join episode_behaviour using (episode_id))"
    )
    stages = [*flights.key_sql, "stage"]
    tallies = Tallies(flights, stages, success="reached >= stage", relation=relation)
    rows = []
    for *group, stage in sorted_groups(tallies.scored, keys):
        rate = tallies[*group, stage].rate()
        figures = (rate.n, rate.successes, rate.rate, rate.ci_low, rate.ci_high)
        rows.append((*group, list(FUNNEL_STAGES)[stage - 1], *figures))
    counts = (Column("n", "count"), Column("reached", "count"))
    columns = (*key_columns([*keys, "stage"]), *counts, Column("rate", "share"), *interval("rate"))
    return Table.of(columns, rows, flights.notes, basis=basis_of(flights))


def descent(snapshot: Snapshot, selection: Selection, by: Keys | None = None) -> Table:
    """Return, for each group and glimpse, the quartiles of the altitude of the flights that have
    that glimpse. Successes and failures are apart."""
    flights, keys = _by_success(snapshot, selection, by, "The descent")
    rows = snapshot.fetch(
        f"select {', '.join(flights.key_sql)}, glimpse, count(*), median(z_m), "
        f"quantile_cont(z_m, 0.25), quantile_cont(z_m, 0.75) from {flights.copied} "
        "inner join episode_positions using (episode_id) "
        "where success is not null and not is_stray group by all"
    )
    rows.sort(key=lambda row: natural_order(row[: len(keys) + 1], keys))
    columns = (*keys, "glimpse", "n", "median_m", "lower_quartile_m", "upper_quartile_m")
    return Table(columns, rows, flights.notes, basis=basis_of(flights))


def _by_success(
    snapshot: Snapshot, selection: Selection, by: Keys | None, what: str
) -> tuple[CountedTrials, list[str]]:
    """Keep successes and failures apart. An unscored flight has no behaviour to count."""
    flights, keys = _counted_flights(snapshot, replace(selection, unscored="skip"), by, what)
    if "success" in keys:
        return flights, keys
    return replace(flights, key_sql=[*flights.key_sql, "success"]), [*keys, "success"]


def _counted_flights(
    snapshot: Snapshot, selection: Selection, by: Keys | None, what: str
) -> tuple[CountedTrials, list[str]]:
    """Return the flights that count, with the notes on them, and the keys."""
    selected = select_able(snapshot, selection, "positions", what)
    flights, keys = count_by_entry(selected, by, ["episode_id"])
    # A model that never succeeded in the forest has still flown there.
    shown = {key: sql for key, sql in zip(keys, flights.key_sql, strict=True) if key != "success"}
    notes = (
        *flights.notes,
        *pooling_notes(list(shown), slots_by_group(flights, list(shown.values()))),
        *data_notes(flights, flights.copied),
    )
    named = "".join(f", {sql} as by_{n}" for n, sql in enumerate(flights.key_sql))
    copied = temporary_table(snapshot, f"select *{named} from {flights.copied}")
    key_sql = [f"by_{n}" for n in range(len(keys))]
    return replace(flights, copied=copied, key_sql=key_sql, notes=notes), keys
