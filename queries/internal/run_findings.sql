-- One row per run and thing about it that could make a number wrong. The command check adds the
-- unscored and unfinished trials.
with prompt_wordings as (
    select
        episode_facts.run,
        case when episode_facts.suite = 'FS-2' then 'FS-2' else 'FS-1' end as prompt_suite,
        count(distinct prompts.template_id) as wordings
    from episode_facts
    inner join prompts on episode_facts.prompt_id = prompts.prompt_id
    group by episode_facts.run, prompt_suite
),

mismatched_episodes as (
    select
        episode_facts.run,
        episode_facts.episode_id,
        strays.success,
        strays.success != strays.success_without_strays as would_change,
        case
            when episode_facts.has_stray_positions then 'stray_positions' else 'missing_positions'
        end as finding,
        concat(
            episode_facts.episode,
            case when episode_facts.repeat > 0 then '_r' || episode_facts.repeat end
        ) as number
    from episode_facts
    left join stray_position_episodes as strays on episode_facts.episode_id = strays.episode_id
    where strays.episode_id is not null or episode_facts.has_missing_positions
),

position_mismatches as (
    select
        run,
        finding,
        count(*) as findings,
        list(number order by episode_id) as numbers,
        string_agg(
            number || case when success then ' would fail' else ' would succeed' end, ', '
            order by episode_id
        ) filter (where would_change) as changes
    from mismatched_episodes
    group by run, finding
)

select
    finding,
    run,
    findings,
    concat(
        case when findings > 1 then 'episodes ' else 'episode ' end,
        array_to_string(numbers[1:10], ', '),
        case when findings > 10 then ', ...' end,
        case
            when finding = 'missing_positions' then '; judged before the last answered glimpse'
            else '; without the stray positions, ' || coalesce(changes, 'no verdict would change')
        end
    ) as detail
from position_mismatches
union all
select
    'problems' as finding,
    run,
    count(*) as findings,
    concat(
        min(path || ': ' || message),
        case when count(*) > 1 then ' The view ingest_problems has the rest.' end
    ) as detail
from ingest_problems
group by run
union all
select
    'mixed_prompts' as finding,
    run,
    max(wordings) as findings,
    'prompts worded differently within '
    || string_agg(prompt_suite, ', ' order by prompt_suite) as detail
from prompt_wordings
where wordings > 1
group by run
union all
select
    'copy' as finding,
    run,
    1 as findings,
    case when is_identical then 'every' else 'nearly every' end
    || ' result is the same as in ' || original_run as detail
from run_copies
union all
select
    'copy' as finding,
    run,
    1 as findings,
    'every result is also in ' || containing_run as detail
from contained_eval_runs
