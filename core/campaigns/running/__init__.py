"""Where runs are made: on this computer, or on Slurm."""
