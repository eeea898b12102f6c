"""What a run left in its folder: its results, or why it has none."""
