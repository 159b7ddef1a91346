-- The success rate of each group of trials, with its 95% Wilson interval. The argument is as for
-- trial_counts.
create macro success_rates(grouped_trials) as table
    select
        * exclude (unscored, unfinished),  -- noqa: AM04
        successes / nullif(n, 0) as rate,
        wilson_bound(successes, n, -1) as ci_low,
        wilson_bound(successes, n, 1) as ci_high
    from trial_counts(grouped_trials)
