-- One row per trial, with the columns of trials and also those that only its source has. This is
-- the one list of the sources' parts. The threshold and the criterion apply to flights, the
-- selected runs to Inspect's samples, and the scorer to those and to the rows of harnesses.
create macro trials_at(
    threshold := 10, criterion := 'official', scorer := null, selected_runs := null
) as table
    select * from flysearch_trials_at(threshold := threshold, criterion := criterion)  -- noqa
    union all by name
    select * from automata_trials
    union all by name
    select * from inspect_trials_at(scorer_name := scorer, judging_runs := selected_runs)  -- noqa
    union all by name
    select * from table_trials_at(scorer_name := scorer)  -- noqa
