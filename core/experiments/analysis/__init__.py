"""From the results of the runs to the effects of the factors."""
