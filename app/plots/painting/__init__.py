"""Painting layers, legends and colour bars, on any device."""
