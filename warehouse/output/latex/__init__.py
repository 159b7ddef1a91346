"""LaTeX tables that fit the line they are put on, and need no package but booktabs."""
