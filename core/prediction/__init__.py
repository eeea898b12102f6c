"""Putting finished models to use: profiles, maps and predictions for new rows."""
