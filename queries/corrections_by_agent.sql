-- One row per model, agent and kind of correction: how often it happens, and how it ends.
-- Episodes without a logged dialogue are left out, since their corrections are not known.
with dialogues as (
    select
        model,
        agent,
        count(*) as episodes
    from episode_facts
    where prompt_id is not null or corrections > 0
    group by model, agent
)

select
    dialogues.model,
    dialogues.agent,
    corrected.correction_kind,
    dialogues.episodes,
    count(corrected.episode_id) as corrections,
    count(distinct corrected.episode_id) as episodes_affected,
    episodes_affected / dialogues.episodes as affected_rate,
    count(distinct (corrected.episode_id, corrected.glimpse)) filter (where corrected.is_recovered)
    / nullif(
        count(distinct (corrected.episode_id, corrected.glimpse))
        filter (where corrected.episode_id is not null),
        0
    ) as recovery_rate,
    count(distinct corrected.episode_id) filter (where corrected.success) as successes
from dialogues
left join episode_corrections as corrected
    on dialogues.model = corrected.model and dialogues.agent = corrected.agent
group by dialogues.model, dialogues.agent, corrected.correction_kind, dialogues.episodes
order by dialogues.model, dialogues.agent, corrected.correction_kind
