"""What Automata is called, and what its results can answer."""

from warehouse.sources.traits import Traits

AUTOMATA = Traits(
    name="automata",
    run_kind="evaluations",
    reader="warehouse.sources.automata.source:AutomataSource",
    describer="warehouse.sources.automata.describe:describe",
    contents="agent evaluations",
    item_noun="result",
    qualifier="evaluation",
    actions=True,
    sessions=True,
    task_names="from automata_task_names",
    starts="from automata_starts",
    texts="from automata_texts",
    is_named_for_model=True,
    contained_runs="contained_eval_runs",
    without_former_names=(
        (
            "eval_results",
            "select eval_results.* "
            "replace (if(new_name is null, logged_run_id, null) as logged_run_id) "
            "from eval_results left join {renamed} using (run_id) order by result_id",
        ),
    ),
)
