"""The DuckDB file: its tables and views, reading it, and publishing a write."""
