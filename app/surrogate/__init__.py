"""The Surrogate workspace: from a table to a tested model, in five steps."""
