"""The built-in force estimators, and what remakes them."""
