"""Files to plain typed records. Nothing here knows a database."""
