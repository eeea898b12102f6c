"""Letting a solver make a table's runs: the Plan workspace's other three steps."""
