"""Tables of results, with one row for each trial."""
