"""Where things lie in a chart: ranges, ticks, pixels, and what is under the pointer."""
