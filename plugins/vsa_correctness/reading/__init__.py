"""`vsa read`: from a picture of an equation to its symbols and its truth."""
