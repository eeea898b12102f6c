"""Grainfit's own estimator, which gives the force of each contact."""
