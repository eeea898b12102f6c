"""Packing and screening formulae."""
