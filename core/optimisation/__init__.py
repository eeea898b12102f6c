"""Grey wolf, particle swarm, goals and the Pareto front."""
