"""Designs, range analysis, ANOVA and next runs."""
