"""Merging another warehouse, or an export of one. Its runs are places like any others."""
