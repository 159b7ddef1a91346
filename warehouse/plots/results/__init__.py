"""What each chart of results shows, as data. `plots/drawing` and the site draw it."""
