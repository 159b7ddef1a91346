-- One row per run in $1: the columns of the table runs that follow from its rows. A run whose
-- outcomes are all equal gets no fingerprint, since nothing could tell a copy of it from chance.
select
    run_id,
    arg_max(model, row_id) as stated_model,
    arg_max(agent, row_id) as inferred_agent,
    arg_max(benchmark_version, row_id) as inferred_version,
    bool_or(is_ablation) as saw_cheats,
    bool_or(is_synthetic) as is_synthetic,
    case
        when min(success) < max(success) then cast(sum(row_digest) % 9223372036854775807 as bigint)
    end as fingerprint
from table_rows
where run_id in (select unnest(cast($1 as bigint[])))
group by run_id
