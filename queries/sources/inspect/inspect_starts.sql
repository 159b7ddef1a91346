-- One row per Inspect sample and epoch, with the order in which it was started, which is the
-- dataset's. A log holds only the samples that have finished. Until it ends with success, one
-- counts as running if it lacks an epoch, or if the log lacks a sample that was started before it.
with planned as (
    select
        sample_id,
        arg_max(start_number, source_id) as start_number,
        max(planned_epochs) as planned_epochs
    from inspect_entries
    group by sample_id
),

samples as (
    select
        inspect_samples.sample_id,
        inspect_samples.run_id,
        inspect_samples.name as task_name,
        planned.start_number,
        bool_or(inspect_logs.status = 'success') over (partition by inspect_samples.run_id)
            as is_run_over,
        count(*) over (partition by inspect_samples.run_id, inspect_samples.name)
        < planned.planned_epochs as lacks_epoch,
        dense_rank() over (partition by inspect_samples.run_id order by planned.start_number)
        <= planned.start_number as is_after_gap
    from inspect_samples
    inner join inspect_logs on inspect_samples.log_id = inspect_logs.log_id
    left join planned on inspect_samples.sample_id = planned.sample_id
)

select
    sample_id as trial_id,
    run_id,
    start_number,
    task_name,
    cast(null as varchar) as name_scope,
    not is_run_over and (lacks_epoch or is_after_gap) is true as is_running,
    is_run_over
from samples
