-- One row per evaluation result and text that a search reads: its task's name and its session id,
-- then its expected actions and then its extra ones.
select
    result_id as trial_id,
    unnest([-2, -1]) as position,  -- noqa: RF04
    unnest([task_name, session_id]) as text  -- noqa: RF04
from eval_results
union all
select
    result_id as trial_id,
    position + (cast(status = 'extra' as bigint) << 32) as position,  -- noqa: RF04
    action as text  -- noqa: RF04
from agent_eval_occurrences
