"""From lab measurements to the parameters that give them."""
