"""What unnamed columns hold. `verdict` weighs the deck against the numbers, and `signs` settles the conventions."""
