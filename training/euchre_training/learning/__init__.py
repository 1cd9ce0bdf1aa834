"""What every algorithm learns with: the optimizer, its schedule, and a replay buffer."""
