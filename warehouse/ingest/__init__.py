"""Finding what changed, parsing it (here or on workers), and loading it."""
