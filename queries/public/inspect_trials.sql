-- One row per sample and epoch of Inspect's logs, scored or not, with its tokens, cost and time as
-- logged. Unlike those of trials, they include graders, and the input tokens leave out a cache.
select
    -- noqa: disable=RF02
    judged.* exclude (  -- noqa: AM04
        judge, own_judge, cluster_key, logged_cluster, logged_repeat, are_repeats_planned,
        other_headline, is_judged_by_score
    ) replace (
        samples.input_tokens as input_tokens,
        samples.output_tokens as output_tokens,
        samples.cached_tokens as cached_tokens,
        samples.cache_write_tokens as cache_write_tokens,
        samples.cost as cost  -- noqa: RF04
    )
from inspect_trials_at() as judged
inner join inspect_samples as samples on judged.trial_id = samples.sample_id
