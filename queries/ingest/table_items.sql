-- One row per table row of the runs in $1: what ingest compares a file with.
select
    run_id,
    row_id,
    row_key,
    row_digest,
    success,
    score
from table_rows
where run_id in (select unnest(cast($1 as bigint[])))
order by row_id
