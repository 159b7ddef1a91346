"""Automata's agent evaluation results."""
