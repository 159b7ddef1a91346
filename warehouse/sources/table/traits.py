"""What tables of results are called, and what they can answer."""

from warehouse.sources.traits import Traits

TABLE = Traits(
    name="table",
    run_kind="table",
    reader="warehouse.sources.table.source:TableSource",
    describer="warehouse.sources.table.describe:describe",
    contents="tables of results",
    item_noun="row",
    task_names="from table_task_names",
    starts="from table_starts",
    texts="from table_texts",
    takes_success_rules=True,
    without_former_names=(
        (
            "table_rows",
            "select table_rows.* replace (if(new_model is null, model, null) as model) "
            "from table_rows left join {renamed} using (run_id) order by row_id",
        ),
    ),
)
