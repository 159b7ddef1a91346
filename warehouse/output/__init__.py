"""Tables of results, and their text formats."""
