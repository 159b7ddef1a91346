-- One row per run whose log leads with another figure than the mean that is given here.
select
    run_labels.run,
    arg_max(inspect_logs.other_headline, inspect_logs.created_at) as detail
from inspect_samples
inner join inspect_logs on inspect_samples.log_id = inspect_logs.log_id
inner join run_labels on inspect_samples.run_id = run_labels.run_id
where inspect_logs.other_headline is not null
group by run_labels.run
