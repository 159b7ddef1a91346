"""One trial as an object: a flight's path, dialogue and frames."""
