"""Running a solver: from a deck and its parameters to a table of results. `session.Session` does the work."""
