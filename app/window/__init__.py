"""The main window, which puts the workspaces and the report together."""
