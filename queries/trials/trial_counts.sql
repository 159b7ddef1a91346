-- Counts the trials in the table or CTE of the given name. It has the columns success and
-- is_unfinished, and its other columns make the groups. Every rate rests on these counts.
create macro trial_counts(grouped_trials) as table
    select
        * exclude (success, is_unfinished),  -- noqa: AM04
        count(success) as n,
        count(*) filter (where success) as successes,
        count(*) - count(success) as unscored,
        count(*) filter (where is_unfinished) as unfinished
    from query_table(grouped_trials)
    group by all
