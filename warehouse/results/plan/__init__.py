"""`plan`: the tasks that a side has yet to run, and how many a comparison needs."""
