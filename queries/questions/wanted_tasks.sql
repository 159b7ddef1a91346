-- One row per task of attempts and its cell, in the order of the largest run that has it. A retry
-- is smaller than the run that it follows, so the order does not depend on any outcome.
with with_run_sizes as (
    select
        suite,
        environment,
        task_id,
        task,
        run_id,
        run,
        episode,
        repeat,
        count(*) over (partition by run_id) as run_size
    from attempts
    where task_id is not null
),

numbered as (
    select
        *,
        row_number() over (
            order by run_size desc, run asc, episode asc, repeat asc, task asc, task_id asc
        ) as place
    from with_run_sizes
)

select
    suite,
    environment,
    task_id,
    arg_min(coalesce(task, cast(task_id as varchar)), place) as task_name,
    arg_min(run_id, place) as run_id
from numbered
group by suite, environment, task_id
order by min(place)
