-- One row per suite and environment: the most tasks that any version of it is known to have. Those
-- are the tasks that some run attempted, or the scenarios of a set that one of its runs flew. A set
-- may hold several suites, which are counted apart.
with attempted as (
    select
        suite,
        environment,
        count(distinct task_id) as task_count
    from trials
    group by suite, environment, benchmark_version, is_synthetic
),

set_members as (
    select distinct
        episode_folders.run_id,
        coalesce(episode_folders.inferred_suite, 'unknown') as listed_suite,
        episode_folders.scenario_id
    from episode_folders
    inner join runs on episode_folders.run_id = runs.run_id
    where runs.kind = 'scenario_set' and not runs.is_archived
),

sets_of_cells as (
    select distinct
        episode_facts.suite,
        episode_facts.environment,
        set_members.run_id,
        set_members.listed_suite
    from set_members
    inner join episode_facts on set_members.scenario_id = episode_facts.scenario_id
),

listed as (
    select
        sets_of_cells.suite,
        sets_of_cells.environment,
        count(*) as task_count
    from sets_of_cells
    inner join set_members
        on
            sets_of_cells.run_id = set_members.run_id
            and sets_of_cells.listed_suite = set_members.listed_suite
    group by sets_of_cells.suite, sets_of_cells.environment, sets_of_cells.run_id
)

select
    suite,
    environment,
    max(task_count) as task_count
from (
    select * from attempted
    union all by name
    select * from listed
) as sizes
group by suite, environment
