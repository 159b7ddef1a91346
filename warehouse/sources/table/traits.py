"""What tables of results are called, and what they can answer."""

from warehouse.sources.traits import Traits

TABLE = Traits(
    name="table",
    run_kind="table",
    reader="warehouse.sources.table.source:TableSource",
    describer="warehouse.sources.table.describe:describe",
    trials_macro="table_trials_at",
    contents="tables of results",
    item_noun="row",
    task_names="from table_task_names",
    starts="from table_starts",
    texts="from table_texts",
    scorers=(
        "select unnest([name] || string_split(name, ',')) as scorer "
        "from (select distinct unnest(json_keys(scores)) as name from table_rows)"
    ),
    stated_figures="from table_stated_figures",
    # These columns describe a trial, and not its task.
    idle_parameters=frozenset(
        ("id", "run_id", "date", "status", "exception", "termination_reason")
    ),
    takes_success_rules=True,
    without_former_names=(
        (
            "table_rows",
            "select table_rows.* replace (if(new_model is null, model, null) as model) "
            "from table_rows left join {renamed} using (run_id) order by row_id",
        ),
    ),
)
