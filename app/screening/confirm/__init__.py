"""Step 7: real runs against their predictions."""
