"""The open study, its jobs and files, and the frame around the workspaces."""
