"""The Estimate and Apply steps."""
