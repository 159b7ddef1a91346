-- One row per run, suite, environment and glimpse budget, up to the suite's longest flight: the
-- share of episodes that succeeded using at most that many glimpses.
with flight_lengths as (
    select
        run,
        model,
        suite,
        environment,
        glimpses,
        count(*) as episodes,
        count(*) filter (where success) as solved
    from episode_outcomes
    group by run, model, suite, environment, glimpses
),

budgets as (
    select
        suite,
        unnest(generate_series(1, max(glimpses))) as budget
    from flight_lengths
    group by suite
)

select
    flight_lengths.run,
    flight_lengths.model,
    flight_lengths.suite,
    flight_lengths.environment,
    budgets.budget,
    cast(sum(flight_lengths.episodes) as bigint) as n,
    cast(
        sum(
            case
                when flight_lengths.glimpses <= budgets.budget then flight_lengths.solved else 0
            end
        ) as bigint
    ) as successes,
    successes / n as rate,
    wilson_bound(successes, n, -1) as ci_low,
    wilson_bound(successes, n, 1) as ci_high
from flight_lengths
inner join budgets on flight_lengths.suite = budgets.suite
group by all
order by flight_lengths.run, flight_lengths.suite, flight_lengths.environment, budgets.budget
