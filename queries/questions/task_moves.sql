-- One row per task of task_trials and step from one version to the next, with sums over the entries
-- that have the task at both ends. Versions are in the order of version_rank. An entry has as many
-- pairs of trials as it has trials at the end with fewer, and each pair stands for its means.
with entry_means as (
    select
        section,
        suite,
        environment,
        version_rank,
        task_id,
        hash(model, agent, settings) as entry_key,
        min(task) as task,  -- noqa: RF04
        count(*) as n,
        min(outcome) as smallest,
        max(outcome) as largest,
        favg(outcome) as mean,  -- noqa: RF04
        favg(outcome * outcome) as mean_square
    from task_trials
    group by all
),

entry_steps as (
    select
        section,
        suite,
        environment,
        version_rank,
        lead(version_rank) over (
            partition by section, suite, environment, entry_key order by version_rank
        ) as next_rank,
        entry_key
    from entry_means
    group by section, suite, environment, version_rank, entry_key
),

pairs as (
    select
        earlier.section,
        earlier.suite,
        earlier.environment,
        earlier.version_rank as rank_from,
        later.version_rank as rank_to,
        earlier.task_id,
        later.task,
        least(earlier.n, later.n) as n,
        greatest(earlier.n, later.n) > 1 as has_repeats,
        earlier.mean as mean_from,
        later.mean as mean_to,
        greatest(later.largest - earlier.smallest, earlier.largest - later.smallest) as largest_gap,
        earlier.mean_square + later.mean_square - 2 * earlier.mean * later.mean as squared_gap
    from entry_means as earlier
    inner join entry_steps
        on
            earlier.section = entry_steps.section
            and earlier.suite = entry_steps.suite
            and earlier.environment is not distinct from entry_steps.environment
            and earlier.entry_key = entry_steps.entry_key
            and earlier.version_rank = entry_steps.version_rank
    inner join entry_means as later
        on
            earlier.section = later.section
            and earlier.suite = later.suite
            and earlier.environment is not distinct from later.environment
            and earlier.entry_key = later.entry_key
            and earlier.task_id = later.task_id
            and entry_steps.next_rank = later.version_rank
)

select
    section,
    suite,
    environment,
    rank_from,
    rank_to,
    task_id,
    min(task) as task,  -- noqa: RF04
    count(*) as entries,
    sum(n)::bigint as n,
    bool_or(has_repeats) as has_repeats,
    round(fsum(n * mean_from) / sum(n), 13) as rate_from,
    round(fsum(n * mean_to) / sum(n), 13) as rate_to,
    round(fsum(n * squared_gap), 12) as squared_gaps,
    max(largest_gap) as largest_gap
from pairs
group by all
