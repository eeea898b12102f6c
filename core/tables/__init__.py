"""Reading a file, column roles and units, cleaning and the row ledger."""
