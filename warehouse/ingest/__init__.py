"""Bringing results into a warehouse: discover what is on disk, plan what it means, apply that."""
