-- One row per run in $1: a digest of its rows, which is equal for a copy of it. A run whose
-- outcomes are all equal gets none, since nothing could tell a copy of it from chance. DuckDB's own
-- hash is ten times as quick as MD5. Should a version change it, only a warning would be missed.
select
    run_id,
    case
        when min(score) < max(score) or min(success) < max(success)
            then cast(
                sum(
                    hash(
                        model, agent, benchmark_version, suite, environment, task, repeat, success,
                        score,
                        concat(parameters, cost, input_tokens, output_tokens, seconds, glimpses)
                    )
                ) % 9223372036854775807 as bigint
            )
    end as fingerprint
from table_rows
where run_id in (select unnest(cast($1 as bigint[])))
group by run_id
