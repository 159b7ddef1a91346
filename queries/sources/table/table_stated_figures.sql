-- One row per run of a harness that states another rate than the one given here.
with task_means as (
    select
        table_rows.run_id,
        table_rows.environment,
        avg(table_rows.score) as score
    from table_rows
    inner join runs on table_rows.run_id = runs.run_id
    where runs.stated_rate is not null
    group by table_rows.run_id, table_rows.environment, table_rows.task
),

environment_means as (
    select
        run_id,
        avg(score) as score
    from task_means
    group by run_id, environment
)

select
    run_labels.run,
    printf(
        'its harness states %.6g, while the mean of its tasks is %.6g',
        runs.stated_rate, avg(environment_means.score)
    ) as detail
from environment_means
inner join run_labels on environment_means.run_id = run_labels.run_id
inner join runs on environment_means.run_id = runs.run_id
group by run_labels.run, runs.stated_rate
having abs(runs.stated_rate - avg(environment_means.score)) > 1e-6
