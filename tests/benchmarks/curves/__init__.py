"""Curves of unseen runs, against principal components with a plain Gaussian process each."""
