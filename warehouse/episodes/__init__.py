"""Single trials in detail: a flight's path, dialogue and frames, or an evaluation's actions."""
