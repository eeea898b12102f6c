"""The Plan workspace: factors, a design, and its runs."""
