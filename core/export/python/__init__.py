"""The script and the pipeline. Each has a writer, and a runtime whose source goes into the exported file."""
