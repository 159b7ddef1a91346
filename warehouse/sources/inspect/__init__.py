"""The logs of Inspect AI, which are read without Inspect."""
