"""Tables of curves, as they are saved, folded into a row a run."""
