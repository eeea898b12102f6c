"""From a list of factors to a sheet of runs."""
