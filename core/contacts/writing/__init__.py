"""A run's particles and contacts, for other programs."""
