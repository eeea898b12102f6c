"""The Screening workspace: effects, the optimum and its confirmation."""
