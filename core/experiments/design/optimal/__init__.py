"""Optimal designs: the best runs for a stated model, budget, blocks, whole plots and constraints."""
