"""Which files make a run, and which of their frames belong together."""
