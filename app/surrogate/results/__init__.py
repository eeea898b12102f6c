"""Steps 4 and 5: comparing the models, and evaluating the chosen one."""
