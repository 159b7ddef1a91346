"""The DuckDB file: its tables and views, reading it, and publishing a write."""

DEFAULT_WAIT_S = 30.0  # for a program that has the warehouse open read-write
