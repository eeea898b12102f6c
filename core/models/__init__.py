"""The model catalogue, its estimators and the stored predictor."""
