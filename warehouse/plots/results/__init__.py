"""Charts of rates, differences and failures."""
