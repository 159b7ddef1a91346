-- One row per sample and text that a search reads, numbered in the order in which it is read.
with sample_texts as (
    select
        sample_id,
        [input, choices, target, error] || json_extract_string(parameters, '$.*') || [name]
            as texts,
        0 as first_position
    from inspect_samples
    union all
    select
        sample_id,
        [answer, explanation] as texts,
        -- What the scorers wrote comes after any number of the sample's own texts.
        cast(position + 1 as bigint) << 32 as first_position
    from inspect_scores
)

select
    sample_id as trial_id,
    first_position + generate_subscripts(texts, 1) as position,  -- noqa: RF04
    unnest(texts) as text  -- noqa: RF04
from sample_texts
