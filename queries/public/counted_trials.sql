-- One row per trial that the questions count, with the settings of its entry. These are the rows of
-- trials, less the killed ones that were tried again and the retries of failed tasks. A trial that
-- cannot be scored is here too, with a NULL success and score.
with all_trials as (
    select * from trials_at()  -- noqa: AM04
),

attempts as (
    select
        all_trials.*,
        coalesce(found.settings, '') as settings,
        case when all_trials.scenario_id is null then all_trials.seed end as logged_seed,
        entry_id(
            all_trials.model,
            all_trials.agent,
            all_trials.benchmark_version,
            all_trials.is_ablation,
            all_trials.is_synthetic,
            coalesce(found.settings, '')
        ) as entry_id
    from all_trials
    left join run_settings('all_trials') as found on all_trials.run_id = found.run_id  -- noqa
),

uneven as (  -- noqa: ST03
    select * from uneven_attempts('attempts')  -- noqa
)

select
    attempts.source,
    attempts.run,
    attempts.episode,
    attempts.repeat,
    attempts.model,
    attempts.agent,
    attempts.benchmark_version,
    attempts.settings,
    attempts.suite,
    attempts.environment,
    attempts.task,
    attempts.success,
    attempts.score,
    attempts.is_unfinished,
    attempts.is_ablation,
    attempts.is_synthetic,
    attempts.run_id,
    attempts.trial_id,
    attempts.task_id,
    attempts.cost,
    attempts.input_tokens,
    attempts.output_tokens,
    attempts.seconds,
    attempts.glimpses
from attempts
anti join left_out_trials('uneven') as left_out  -- noqa
    on attempts.source = left_out.source and attempts.trial_id = left_out.trial_id
