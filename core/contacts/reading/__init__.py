"""From a solver's files to a run: `survey` works out what they hold, and `loading` reads them."""
