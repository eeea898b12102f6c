"""Each module here has `check(runner, folder) -> str`, which does a small piece of one job and says what it did."""
