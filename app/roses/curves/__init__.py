"""The Curves step."""
