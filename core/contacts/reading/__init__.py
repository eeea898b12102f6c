"""From a solver's files to a run, in two passes.

`survey` looks at a few frames: `files` finds the runs, `spellings` and `inference` give each column one of the
`meanings`, and `checks` says what is missing. Once the user agrees, `loading` streams every frame: `formats` turns text
into blocks of numbers, and `assembly` turns those into frames.
"""
