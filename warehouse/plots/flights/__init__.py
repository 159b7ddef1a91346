"""Charts of single flights."""
