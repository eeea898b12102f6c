"""Models and results as files that work without Grainfit."""
