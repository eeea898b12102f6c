"""Setting blocks as the pages of a PDF."""
