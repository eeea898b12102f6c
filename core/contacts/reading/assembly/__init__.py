"""From rows of numbers, and what their columns mean, to a frame."""
