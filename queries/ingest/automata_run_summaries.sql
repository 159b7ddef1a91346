-- One row per run in $1: the columns of the table runs that follow from its results. A run whose
-- payloads are all equal gets no fingerprint, since nothing could tell a copy of it from chance.
select
    run_id,
    coalesce(bool_or(is_synthetic), false) as is_synthetic,
    case
        when min(payload_digest) < max(payload_digest)
            then cast(sum(hash(payload_digest, session_id)) % 9223372036854775807 as bigint)
    end as fingerprint
from eval_results
where run_id in (select unnest(cast($1 as bigint[])))
group by run_id
