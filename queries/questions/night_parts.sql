-- One row per arrival, run and cell of arrived, with the tasks that it attempted. An attempt is a
-- task with its seed, or with its repeat if the repeats were planned together, as epochs are.
select
    model,
    agent,
    benchmark_version,
    run_section(is_ablation, is_synthetic) as section,
    settings,
    suite,
    environment,
    source,  -- noqa: RF04
    part_id,
    arrival_id,
    seen_at,
    run_id,
    run,
    origin_id,
    is_replaced,
    list(distinct hash(task_id, seed_name)) filter (where seed_name is not null) as seeded_attempts,
    list(distinct task_id) as tasks,  -- noqa: RF04
    list(distinct task_id) filter (
        where is_scored(success, score) and is_unfinished is not true
    ) as finished,
    list(distinct task_id) filter (where success) as solved,
    list(distinct hash(task_id, logged_repeat)) filter (where are_repeats_planned)
        as planned_attempts
from arrived
group by all
order by arrival_id, run_id
