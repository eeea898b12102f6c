"""Step 2: looking at the data and cleaning it."""
