"""The pyqtgraph items that lay a drawing out: a sheet of panels, each with an area."""
