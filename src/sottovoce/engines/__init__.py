"""Search back ends. They receive probes and nothing else."""
