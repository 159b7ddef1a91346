-- One row per run in $1: the columns of the table runs that its latest log states.
select
    samples.run_id,
    arg_max(headers.model, headers.created_at) as stated_model,
    arg_max(headers.solver, headers.created_at) as inferred_agent,
    arg_max(headers.task_version, headers.created_at) as inferred_version
from inspect_samples as samples
inner join inspect_logs as headers on samples.log_id = headers.log_id
where samples.run_id in (select unnest(cast($1 as bigint[])))
group by samples.run_id
