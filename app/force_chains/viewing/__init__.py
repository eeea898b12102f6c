"""The Roses and Compare steps."""
