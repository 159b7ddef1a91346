-- One row per pair of groups and trial of its first group, if the two groups have different means
-- on the trial's task. The gap is the first group's mean minus the second's.
with task_means as (
    select
        group_id,
        task_number,
        avg(outcome) as mean_outcome
    from grouped_trials
    group by group_id, task_number
)

select
    pairs.pair_number,
    grouped_trials.source,
    grouped_trials.trial_id,
    own.mean_outcome - other.mean_outcome as gap
from pairs
inner join task_means as own on pairs.own_id = own.group_id
inner join task_means as other
    on pairs.other_id = other.group_id and own.task_number = other.task_number
inner join grouped_trials
    on own.group_id = grouped_trials.group_id and own.task_number = grouped_trials.task_number
where abs(own.mean_outcome - other.mean_outcome) > 1e-9
