-- The part of trials that comes from tables of results: one row per row, scored or not. A row that
-- stands for a stored scenario has that as its task, and so pairs with the flights of it. The label
-- of a suite fills the gaps in a run that has some, and otherwise overrides what the table states.
-- In a cell of ratings, the rows that are judged by their scores alone have no success.
with runs_with_gaps as (
    select distinct run_id from table_rows
    where suite is null
),

labelled_rows as not materialized (
    select
        table_rows.row_id,
        table_rows.run_id,
        table_rows.episode,
        table_rows.repeat,
        table_rows.success,
        table_rows.score,
        table_rows.is_judged_by_score,
        table_rows.is_unfinished or runs.is_running is true as is_unfinished,
        table_rows.cost,
        table_rows.input_tokens,
        table_rows.output_tokens,
        table_rows.seconds,
        table_rows.glimpses,
        table_rows.cached_tokens,
        table_rows.scores,
        table_rows.reason,
        run_labels.benchmark_version,
        matched.scenario_id,
        matched.object_type,
        matched.object_class,
        matched.start_altitude_m,
        matched.height_bin,
        coalesce(matched.seed, table_rows.seed) as seed,
        coalesce(matched.environment, table_rows.environment) as environment,
        coalesce(cast(matched.scenario_id as varchar), table_rows.task) as task,  -- noqa: RF04
        coalesce(
            case when runs_with_gaps.run_id is not null then table_rows.suite end,
            run_labels.suite_label,
            case when upper(table_rows.suite) = upper(matched.suite) then matched.suite end,
            table_rows.suite,
            matched.suite,
            'unknown'
        ) as suite
    from table_rows
    inner join run_labels on table_rows.run_id = run_labels.run_id
    inner join runs on table_rows.run_id = runs.run_id
    left join table_row_scenarios as matched on table_rows.row_id = matched.row_id
    left join runs_with_gaps on table_rows.run_id = runs_with_gaps.run_id
),

rated_cells as (
    select distinct
        suite,
        environment,
        benchmark_version
    from labelled_rows
    where is_judged_by_score and is_rating(score)
)

select
    'table' as source,  -- noqa: RF04
    run_labels.run,
    case
        when count(distinct labelled.episode) over whole_run = count(*) over whole_run
            then labelled.episode
        else cast(row_number() over in_run - 1 as integer)
    end as episode,
    coalesce(labelled.repeat, cast(row_number() over in_task - 1 as integer)) as repeat,
    run_labels.model,
    run_labels.agent,
    run_labels.benchmark_version,
    labelled.suite,
    labelled.environment,
    labelled.task,
    case
        when rated_cells.suite is null or not labelled.is_judged_by_score then labelled.success
    end as success,
    case when labelled.success is not null then labelled.score end as score,
    labelled.is_unfinished,
    run_labels.is_ablation,
    run_labels.is_synthetic,
    labelled.run_id,
    labelled.row_id as trial_id,
    -- As a subquery, the digest is worked out once for each task rather than for each row.
    coalesce(
        labelled.scenario_id,
        (select named_task_id(labelled.suite, labelled.environment, labelled.task))
    ) as task_id,
    labelled.scenario_id,
    labelled.seed,
    labelled.object_type,
    labelled.object_class,
    labelled.start_altitude_m,
    labelled.height_bin,
    labelled.repeat as logged_repeat,
    labelled.is_judged_by_score,
    labelled.cost,
    labelled.input_tokens,
    labelled.output_tokens,
    labelled.seconds,
    labelled.glimpses,
    labelled.cached_tokens,
    labelled.scores,
    case when labelled.success is null then rtrim(split_part(labelled.reason, '. ', 1), '.') end
        as unscored_reason
from labelled_rows as labelled
inner join run_labels on labelled.run_id = run_labels.run_id
left join rated_cells
    on
        labelled.suite = rated_cells.suite
        and labelled.environment is not distinct from rated_cells.environment
        and labelled.benchmark_version = rated_cells.benchmark_version
window
    whole_run as (partition by labelled.run_id),
    in_run as (partition by labelled.run_id order by labelled.row_id),
    in_task as (
        partition by labelled.run_id, labelled.suite, labelled.environment, labelled.task
        order by labelled.row_id
    )
