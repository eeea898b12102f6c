"""How soon drift is flagged, and how often falsely."""
