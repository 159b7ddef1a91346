"""What Inspect is called, and what its logs can answer."""

from warehouse.sources.traits import Traits

# A rate counts each epoch of a sample, so what it counts is called a trial, and not a sample.
INSPECT = Traits(
    name="inspect",
    run_kind="inspect",
    reader="warehouse.sources.inspect.source:InspectSource",
    describer="warehouse.sources.inspect.describe:describe",
    contents="Inspect logs",
    item_noun="sample",
    describes_unscored=True,
    headlines=True,
    names_repeats=True,
    takes_success_rules=True,
    task_names="select sample_id as trial_id, name from inspect_samples",
    starts="from inspect_starts",
    texts="from inspect_texts",
    stated_figures="from inspect_stated_figures",
    scorers="select distinct scorer from inspect_scores",
    without_former_names=(
        (
            "inspect_logs",
            "select inspect_logs.* replace (coalesce(new_model, model) as model) "
            "from inspect_logs left join (select log_id, min(new_model) as new_model "
            "from inspect_samples inner join {renamed} using (run_id) group by log_id) "
            "using (log_id) order by inspect_logs.rowid",
        ),
    ),
)
