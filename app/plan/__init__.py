"""Step 1: planning the trials."""
