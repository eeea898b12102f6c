"""Curves as responses: their charts, and the parts of the wizard that show them."""
