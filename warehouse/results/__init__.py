"""Questions to a snapshot, answered as tables."""
