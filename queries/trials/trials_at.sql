-- One row per trial, with the columns of trials and also those that only its source has. This is
-- the one list of the sources' parts. The threshold and the criterion apply to flights.
create macro trials_at(threshold := 10, criterion := 'official') as table
    select * from flysearch_trials_at(threshold := threshold, criterion := criterion)  -- noqa
    union all by name
    select * from automata_trials
