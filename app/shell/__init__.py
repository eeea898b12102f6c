"""The main window, and the open study behind it."""
