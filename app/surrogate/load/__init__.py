"""Step 1: opening a table."""
