"""Guessing what each column is for."""
