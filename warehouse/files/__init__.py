"""Reading folders, archives and text within stated limits. Nothing here knows a log format."""
