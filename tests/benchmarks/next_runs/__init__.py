"""Runs chosen by Grainfit and by BoTorch, from the same starts, on responses whose peaks are known."""
