"""The Screening workspace: design, effects, model, optimum and confirmation."""
