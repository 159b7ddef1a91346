-- One row per run, suite and environment: the official success rate.
select
    run,
    model,
    suite,
    environment,
    count(*) as n,
    count(*) filter (where success) as successes,
    successes / n as rate,
    wilson_bound(successes, n, -1) as ci_low,
    wilson_bound(successes, n, 1) as ci_high
from episode_outcomes
group by run, model, suite, environment
order by run, suite, environment
