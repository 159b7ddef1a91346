-- One row per run in $1: the columns of the table runs that follow from its episodes.
with folder_counts as (
    select
        run_id,
        count(*) filter (where state = 'template') > count(*) / 2 as is_mostly_templates
    from episode_folders
    where run_id in (select unnest(cast($1 as bigint[])))
    group by run_id
),

flight_summaries as (
    select
        episodes.run_id,
        -- An episode in which the detector found nothing looks like the work of a simpler agent,
        -- and the simpler agent's name sorts first.
        max(episodes.inferred_agent) as inferred_agent,
        case
            when count(distinct episodes.inferred_version) = 1 then max(episodes.inferred_version)
        end as inferred_version,
        bool_or(episodes.saw_cheats) as saw_cheats,
        bool_or(scenario_parameters.is_synthetic) as is_synthetic,
        case
            when count(*) > 1 then sum(episodes.flight_digest) % 9223372036854775807
        end as fingerprint
    from episodes
    inner join scenario_parameters on episodes.parameters_id = scenario_parameters.parameters_id
    where episodes.run_id in (select unnest(cast($1 as bigint[])))
    group by episodes.run_id
)

select
    coalesce(folder_counts.run_id, flight_summaries.run_id) as run_id,
    case
        when folder_counts.is_mostly_templates and flight_summaries.run_id is null
            then 'scenario_set'
        else 'flights'
    end as kind,
    flight_summaries.inferred_agent,
    flight_summaries.inferred_version,
    coalesce(flight_summaries.saw_cheats, false) as saw_cheats,
    coalesce(flight_summaries.is_synthetic, false) as is_synthetic,
    cast(flight_summaries.fingerprint as bigint) as fingerprint
from folder_counts
full join flight_summaries on folder_counts.run_id = flight_summaries.run_id
