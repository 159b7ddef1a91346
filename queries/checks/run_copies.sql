-- One row per run that looks like a copy of an earlier one: all flights are the same, or at least
-- five are and they make nine tenths of the run.
with first_holders as (
    select
        flight_digest,
        min(run_id) as first_run_id
    from episodes
    group by flight_digest
    having min(run_id) < max(run_id)
),

tallies as (
    select
        episodes.run_id,
        first_holders.first_run_id,
        count(*) as equal_episodes,
        sum(count(*)) over (partition by episodes.run_id) as n
    from episodes
    left join first_holders on episodes.flight_digest = first_holders.flight_digest
    group by episodes.run_id, first_holders.first_run_id
),

likenesses as (
    select
        run_id,
        min(run_id) over (partition by fingerprint) as first_run_id,
        true as is_identical
    from runs
    where fingerprint is not null
    union all
    select
        run_id,
        first_run_id,
        false as is_identical
    from tallies
    where equal_episodes >= 5 and equal_episodes >= 0.9 * n
)

select
    runs.name as run,
    originals.name as original_run,
    likenesses.is_identical,
    likenesses.run_id
from likenesses
inner join runs on likenesses.run_id = runs.run_id
inner join runs as originals on likenesses.first_run_id = originals.run_id
where likenesses.first_run_id < likenesses.run_id
qualify row_number() over (partition by runs.run_id order by likenesses.is_identical desc) = 1
order by originals.name, runs.name
