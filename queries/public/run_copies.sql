-- One row per run that looks like a copy of an earlier one: all results are the same, or at least
-- five flights or samples are and they make nine tenths of the run. Archived runs play no part.
with results as (
    select
        episodes.run_id,
        episodes.flight_digest as result_digest
    from episodes
    semi join run_labels on episodes.run_id = run_labels.run_id
    union all
    select
        samples.run_id,
        samples.result_digest
    from inspect_results as samples
    semi join run_labels on samples.run_id = run_labels.run_id
),

first_holders as (
    select
        result_digest,
        min(run_id) as first_run_id
    from results
    group by result_digest
    having min(run_id) < max(run_id)
),

tallies as (
    select
        results.run_id,
        first_holders.first_run_id,
        count(*) as equal_results,
        sum(count(*)) over (partition by results.run_id) as n
    from results
    left join first_holders on results.result_digest = first_holders.result_digest
    group by results.run_id, first_holders.first_run_id
),

likenesses as (
    select
        run_id,
        min(run_id) over (partition by fingerprint) as first_run_id,
        true as is_identical
    from runs
    where fingerprint is not null and not is_archived
    union all
    select
        run_id,
        first_run_id,
        false as is_identical
    from tallies
    where equal_results >= 5 and equal_results >= 0.9 * n
)

select
    runs.name as run,
    originals.name as original_run,
    likenesses.is_identical,
    likenesses.run_id
from likenesses
inner join runs on likenesses.run_id = runs.run_id
inner join runs as originals on likenesses.first_run_id = originals.run_id
where
    likenesses.first_run_id < likenesses.run_id
    -- The tables of two nights may well agree.
    and (
        runs.kind != 'table'
        or nullif(regexp_extract(runs.name, '20\d\d-?\d\d-?\d\d'), '')
        != nullif(regexp_extract(originals.name, '20\d\d-?\d\d-?\d\d'), '')
        is not true
    )
qualify row_number() over (partition by runs.run_id order by likenesses.is_identical desc) = 1
order by originals.name, runs.name
