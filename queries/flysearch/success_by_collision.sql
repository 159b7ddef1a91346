-- One row per run, suite and environment, with and without a collision: the official success
-- rate. It shows association, not cause, since low and long flights collide more. has_collision
-- is NULL where no dialogue was logged.
select
    run,
    model,
    suite,
    environment,
    case
        when collisions > 0 then true
        when prompt_id is not null then false
    end as has_collision,
    count(*) as n,
    count(*) filter (where success) as successes,
    successes / n as rate,
    wilson_bound(successes, n, -1) as ci_low,
    wilson_bound(successes, n, 1) as ci_high
from episode_outcomes
group by run, model, suite, environment, has_collision
order by run, suite, environment, has_collision
