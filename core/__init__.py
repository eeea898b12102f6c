"""All of Grainfit's computation. Never imports Qt or `app`."""
