-- FlySearch's part of trials, for any threshold and criterion: one row per episode, scored or not,
-- with the columns of episode_outcomes as well. The task is the scenario.
-- Its glimpses are the only amount that a flight logs.
create macro flysearch_trials_at(threshold := 10, criterion := 'official') as table
    select
        *,  -- noqa: AM04
        'flysearch' as source,  -- noqa: RF04
        episode_id as trial_id,
        scenario_id as task_id,
        cast(scenario_id as varchar) as task,  -- noqa: RF04
        cast(success as double) as score,
        repeat as logged_repeat,
        cast(null as double) as cost,  -- noqa: RF04
        cast(null as bigint) as input_tokens,
        cast(null as bigint) as output_tokens,
        cast(null as double) as seconds
    from (
        select * from episode_outcomes_at(threshold := threshold, criterion := criterion)  -- noqa
        union all by name
        select * from unscored_episodes
    ) as all_episodes
