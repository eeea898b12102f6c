"""Real runs against their predictions."""
