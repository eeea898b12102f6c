"""The published estimator, which gives the shape of the rose."""
