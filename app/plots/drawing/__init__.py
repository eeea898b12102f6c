"""How a chart is laid out, painted and pointed at. Pages need none of it."""
