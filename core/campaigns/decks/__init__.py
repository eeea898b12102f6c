"""A solver's input files: their parameters, what they include, and filling them in."""
