"""Intervals and verdicts that hold at every look, for runs that are still going."""
