"""Splits, tuning, cross-validation, ranking, the final model and its explanations."""
