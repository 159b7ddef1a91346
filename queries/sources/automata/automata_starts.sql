-- One row per evaluation result, scored or not. A payload is written when its task has finished,
-- and says nothing of when that was started.
select
    result_id as trial_id,
    run_id,
    cast(null as integer) as start_number,
    task_name,
    suite as name_scope,
    false as is_running,
    false as is_run_over
from (
    select * from eval_results
    union all by name
    select * from unscored_eval_results
) as all_results
