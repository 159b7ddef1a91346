-- One row per trial, which is one attempt by one model at one task, from any source. A trial that
-- cannot be scored has a NULL success and score. A rating has a score, and a NULL success.
-- An amount that is unknown is NULL. The key is (source, trial_id).
select
    source,
    run,
    episode,
    repeat,
    model,
    agent,
    benchmark_version,
    suite,
    environment,
    task,
    success,
    score,
    is_unfinished,
    is_ablation,
    is_synthetic,
    run_id,
    trial_id,
    task_id,
    cost,
    input_tokens,
    output_tokens,
    seconds,
    glimpses
from trials_at()
