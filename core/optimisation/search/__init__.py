"""Searches of the unit cube. They know nothing of factors, models or goals."""
