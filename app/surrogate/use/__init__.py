"""The tabs of the Use page."""
