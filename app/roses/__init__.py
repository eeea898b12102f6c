"""The Force chains workspace."""
