"""Step 6: the best settings."""
