"""The best settings."""
