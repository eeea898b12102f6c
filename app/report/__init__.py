"""The PDF report. Chapters turn a study into blocks, and the engine lays the blocks out on pages."""
