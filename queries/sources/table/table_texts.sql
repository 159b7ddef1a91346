-- One row per row of a table and text that a search reads: its parameters' values, then its task.
with row_texts as (
    select
        row_id,
        json_extract_string(parameters, '$.*') || [task] as texts
    from table_rows
)

select
    row_id as trial_id,
    generate_subscripts(texts, 1) as position,  -- noqa: RF04
    unnest(texts) as text  -- noqa: RF04
from row_texts
