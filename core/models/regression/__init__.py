"""One least-squares model of named terms, for the analysis of effects and for prediction."""
