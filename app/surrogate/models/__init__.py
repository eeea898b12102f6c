"""Step 3: choosing the models."""
