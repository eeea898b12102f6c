"""The Load step."""
