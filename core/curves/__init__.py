"""Responses that are curves."""
