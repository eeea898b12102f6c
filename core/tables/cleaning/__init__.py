"""What to know about the rows before modelling them, and what became of each."""
