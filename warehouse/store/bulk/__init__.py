"""Changing the rows of results in bulk, for any source, by the layout of the models."""
