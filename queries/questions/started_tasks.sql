-- One row per group and task of grouped_trials, with what starts says of its trials. A task is
-- running if one of its trials is, or if a run that may go on has fewer repeats of it than of the
-- first task that it started.
with run_tasks as (
    select
        grouped_trials.group_id,
        grouped_trials.task_number,
        starts.run_id,
        min(grouped_trials.cell_id) as cell_id,
        min(starts.start_number) as start_number,
        min(starts.name_number) as name_number,
        min(starts.task_name) as task_name,
        min(coalesce(starts.name_scope, '')) as name_scope,
        min(starts.trial_id) as first_trial_id,
        count(*) as trials,
        count(grouped_trials.outcome) filter (where grouped_trials.success) as successes,
        bool_or(starts.is_running) as is_running,
        bool_and(starts.is_run_over) as is_run_over
    from grouped_trials
    inner join starts
        on grouped_trials.source = starts.source and grouped_trials.trial_id = starts.trial_id
    group by grouped_trials.group_id, grouped_trials.task_number, starts.run_id
),

with_repeats as (
    select
        *,
        task_number >= 0 and not is_run_over and trials < first_value(trials) over (
            partition by group_id, cell_id, run_id
            order by task_number < 0, start_number, first_trial_id
        ) as lacks_repeats
    from run_tasks
)

select
    group_id,
    task_number,
    min(cell_id) as cell_id,
    min(name_number) as name_number,
    min(task_name) as task_name,
    min(name_scope) as name_scope,
    min(first_trial_id) as first_trial_id,
    cast(sum(successes) as bigint) as successes,
    bool_or(is_running or lacks_repeats) as is_running,
    coalesce(list(run_id) filter (where not is_run_over), []) as open_runs,
    map(list(run_id), list(start_number)) as start_numbers
from with_repeats
group by group_id, task_number
