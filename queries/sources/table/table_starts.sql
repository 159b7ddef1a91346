-- One row per row of a table, with the order in which it was started, if it states its episode. The
-- order of the rows is that in which they finished, and nothing says that a table is complete.
select
    row_id as trial_id,
    run_id,
    episode as start_number,
    task as task_name,
    suite as name_scope,
    is_unfinished is true as is_running,
    false as is_run_over
from table_rows
