"""Sieve analyses of a trial's runs, from the files to responses in the table of runs."""
