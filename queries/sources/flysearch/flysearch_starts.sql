-- One row per episode, with the order in which it was started, which is its folder's number. A
-- legacy flight has no termination file, so it is running if it is the last of its run and its
-- dialogue shows no end.
with all_episodes as (
    select
        episode_facts.episode_id,
        episode_facts.run_id,
        episode_facts.episode,
        episode_facts.is_unfinished and not episodes.is_abandoned as is_running,
        episode_facts.layout = 'legacy' and episode_facts.ending in ('error', 'unknown')
            as has_no_end
    from episode_facts
    inner join episodes on episode_facts.episode_id = episodes.episode_id
    union all
    select
        unscored_episodes.episode_id,
        unscored_episodes.run_id,
        unscored_episodes.episode,
        unscored_episodes.episode_id in (
            select episode_folders.episode_id from episode_folders
            where episode_folders.is_starting
        ) as is_running,
        false as has_no_end
    from unscored_episodes
)

select
    episode_id as trial_id,
    run_id,
    episode as start_number,
    cast(null as varchar) as task_name,
    cast(null as varchar) as name_scope,
    is_running or (has_no_end and episode_id = max(episode_id) over (partition by run_id))
        as is_running,
    false as is_run_over
from all_episodes
