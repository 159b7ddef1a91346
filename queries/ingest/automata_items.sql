-- One row per payload of the runs in $1, scored or not: what ingest compares a file with.
select  -- noqa: AM07
    run_id,
    result_id,
    payload_digest,
    task_id,
    session_id,
    task_name,
    logged_run_id
from eval_results
where run_id in (select unnest(cast($1 as bigint[])))
union all by name
select
    eval_entries.run_id,
    eval_entries.result_id,
    coalesce(max(eval_entries.payload_digest), 0) as payload_digest,
    max(eval_entries.session_id) as session_id,
    max(eval_entries.task_name) as task_name
from eval_entries
anti join eval_results on eval_entries.result_id = eval_results.result_id
where eval_entries.run_id in (select unnest(cast($1 as bigint[])))
group by eval_entries.run_id, eval_entries.result_id
order by result_id
