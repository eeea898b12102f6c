"""Step 4: which factors matter."""
