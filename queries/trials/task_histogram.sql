-- For each group, how many tasks have each number of trials and successes. The argument names the
-- result of trial_counts for groups that include task_id.
create macro task_histogram(task_counts) as table
    select
        * exclude (task_id, unscored, unfinished),  -- noqa: AM04
        count(*) as tasks,  -- noqa: RF04
        sum(unscored) as unscored,
        sum(unfinished) as unfinished
    from query_table(task_counts)
    group by all
