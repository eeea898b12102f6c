"""The saved file and its format versions."""
