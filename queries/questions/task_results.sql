-- One row per task of task_trials and value of its columns key_N, with the sums over its trials.
-- A column about_N is kept where the trials agree on it. is_in_rate says which trials are in n.
select
    columns('^key_'),  -- noqa
    task_id,
    min(task) as task,  -- noqa: RF04
    case when min(columns('^about_')) = max(columns('^about_')) then min(columns('^about_')) end,  -- noqa
    count(*) filter (where is_in_rate) as n,
    count(outcome) filter (where success) as successes,
    count(*) - count(outcome) as unscored,
    count(distinct entry_id) filter (where is_in_rate) as entries,
    count(distinct entry_id) filter (where success and outcome is not null) as entries_solved,
    bool_or(outcome is not null and success is null) as has_ratings,
    max(outcome) as largest,
    round(coalesce(fsum(outcome), 0), 12) as total,
    round(coalesce(fsum(outcome * outcome), 0), 12) as squares,
    var_pop(outcome) as variance  -- noqa: RF04
from task_trials
group by all
