"""The dialog that edits a chart and saves it as a figure."""
