"""`costs`: what a success costs, and which entries may be on the front of cost against success."""
